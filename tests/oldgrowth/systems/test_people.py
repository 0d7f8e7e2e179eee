"""Mail, channels, notices, ignoring, aliases and homecomings."""

import pytest

from oldgrowth import days
from oldgrowth.systems.channels import MAX_CHANNEL_HISTORY
from oldgrowth.systems.mail import MAX_UNREAD_FROM_ONE
from tests.support import build

BOARD = "world.thing('noticeboard', 'parish-board', at='field#1001,1000')"
WAYS = [
    "say XYZ",
    "shout XYZ",
    "emote XYZ",
    "whisper bob XYZ",
    "tell bob XYZ",
    "chat XYZ",
    "mail bob XYZ",
    "pin XYZ on board",
]


def all_that_bob_reads(world, line):
    heard = world.do("ann", line).heard.get("bob", "")
    return heard + "".join(world.do("bob", each).text for each in ("mail all", "chat", "read board"))


@pytest.mark.parametrize("line", WAYS)
def test_words_arrive_unless_their_speaker_is_ignored_or_muted(meadow, line):
    world = meadow(BOARD)
    with world.supposing():
        assert "XYZ" in all_that_bob_reads(world, line)
    with world.supposing():
        world.do("bob", "ignore ann")
        assert "XYZ" not in all_that_bob_reads(world, line)
        world.do("bob", "unignore ann")
        assert "XYZ" in all_that_bob_reads(world, line)
    build(world, "@mute ann")
    assert "XYZ" not in all_that_bob_reads(world, line)


def test_ignoring_stops_gestures_and_leaves_others_hearing(meadow):
    world = meadow()
    world.do("bob", "ignore ann")
    heard = world.do("ann", "wave to bob").heard
    assert "Ann waves" in heard["cleo"] and not heard.get("bob")


def test_a_letter_waits_is_announced_and_can_be_answered(meadow):
    world = meadow()
    world.disconnect("bob")
    world.do("ann", "mail bob the key is under {the} stone")
    world.wait(days(2))
    assert "waiting, from Ann" in world.connect("bob").text
    assert "From Ann, two days ago: the key is under {the} stone" in world.do("bob", "mail").text
    assert "no new mail" in world.do("bob", "mail").text
    assert "A letter has come from Bob" in world.do("bob", "reply found it").heard["ann"]
    assert "no mail" in world.do("cleo", "mail all").text


def test_a_tell_waits_and_its_sender_knows(meadow):
    world = meadow()
    world.disconnect("bob")
    assert "Bob is away" in world.do("ann", "tell bob back at noon").text
    assert '"back at noon"' in world.connect("bob").text
    world.disconnect("bob")
    assert "noon" not in world.connect("bob").text


def test_one_writer_cannot_fill_a_mailbox(meadow):
    world = meadow()
    outcomes = [world.do("ann", f"mail bob hello {n}").outcome for n in range(MAX_UNREAD_FROM_ONE + 1)]
    assert outcomes == ["done"] * MAX_UNREAD_FROM_ONE + ["refused"]
    assert world.do("cleo", "mail bob hello").outcome == "done"


def test_a_channel_reaches_afar_keeps_its_latest_and_can_be_turned_off(meadow):
    world = meadow()
    build(world, "@move bob field#9000,9000")
    world.do("cleo", "chat off")
    for number in range(100):
        heard = world.do("ann", f"chat line {number}").heard
    assert heard["bob"] == "[chat] Ann: line 99" and "cleo" not in heard
    history = world.do("bob", "chat").text.splitlines()
    assert len(history) == MAX_CHANNEL_HISTORY and history[-1].endswith("Ann: line 99")
    assert len(world.all("message")) < 2 * MAX_CHANNEL_HISTORY


def test_only_its_writer_takes_a_notice_down(meadow):
    world = meadow(BOARD)
    world.do("ann", "pin axe for sale on board")
    assert world.do("bob", "unpin 1").text == "That one is not yours."
    world.do("ann", "unpin 1")
    assert "bare" in world.do("bob", "read board").text


def test_an_alias_is_its_makers_alone_and_hides_no_command(meadow):
    world = meadow()
    world.do("ann", "alias gm say good morning")
    assert 'says, "good morning Bob"' in world.do("ann", "gm Bob").heard["bob"]
    assert world.do("bob", "gm").outcome != "done"
    assert "a command already" in world.do("ann", "alias look quit").text
    world.do("ann", "alias loop loop")
    assert world.do("ann", "loop").outcome != "done"
    world.do("ann", "unalias gm")
    assert world.do("ann", "gm").outcome != "done"


def test_a_player_writes_their_own_description(meadow):
    world = meadow()
    world.do("ann", "describe me as Tall, with {odd} boots.")
    assert "Tall, with {odd} boots." in world.do("bob", "x ann").text


def test_a_returning_player_is_told_once_what_happened(meadow):
    world = meadow()
    world.disconnect("bob")
    assert "away" in world.do("ann", "give axe to bob").text
    assert "While you were away:\n  Ann gave you an axe." in world.connect("bob").text
    world.disconnect("bob")
    assert "While you were away" not in world.connect("bob").text
    assert "Ann gave you an axe." in world.do("bob", "recap").text


def test_a_reply_answers_a_tell_and_asks_if_two_have_spoken(meadow):
    world = meadow()
    world.do("ann", "tell bob where are you")
    assert world.do("bob", "reply here").heard == {"ann": 'Bob tells you, "here"'}
    world.do("cleo", "tell bob psst")
    doubt = world.do("bob", "reply a secret")
    assert "To Ann or Cleo?" in doubt.text and not doubt.heard
    assert world.do("bob", "reply cleo a secret").heard == {"cleo": 'Bob tells you, "a secret"'}


def test_a_look_does_not_put_a_distant_sleeper_close_by(meadow):
    world = meadow()
    build(world, "@move cleo field#1200,1000")
    for name in ("bob", "cleo"):
        world.disconnect(name)
    assert world.do("ann", "look").text.endswith("Bob lies asleep close by.")
