import orjson
import pytest

from oldgrowth.log import codec, events
from oldgrowth.log.events import Event
from oldgrowth.state.changes import Change
from tests.support import write_world

FORMAT_1 = b'[1,7,3,99,"command","bubba","ring","done",null,"tower",{"bell":"tenor"},[[5,"tenor","rung",0,1,1]],[],null]'


def test_a_stored_event_has_named_fields_and_is_written_back_byte_for_byte():
    event = codec.decode(FORMAT_1, b'["ring it",null,"ring #5"]')
    assert (event.position, event.tick, event.time_us, event.actor, event.meant) == (
        7,
        3,
        99,
        "bubba",
        "ring #5",
    )
    assert event.changes == [Change(5, "tenor", "rung", 0, 1, 1)] and event.changes[0].after == 1
    assert (codec.encode_body(event, 99), codec.encode_words(event)) == (
        FORMAT_1,
        b'["ring it",null,"ring #5"]',
    )


def test_an_old_event_goes_through_the_step_of_each_format_since(monkeypatch):
    """In a made-up format 2 ticks are halves; 3 needs no step; in 4 actors are in capitals."""
    tick, actor = Event._fields.index("tick"), Event._fields.index("actor")
    monkeypatch.setattr(events, "FORMAT", 4)
    monkeypatch.setitem(codec.UPGRADES, 1, lambda f: [*f[:tick], f[tick] * 2, *f[tick + 1 :]])
    monkeypatch.setitem(codec.UPGRADES, 3, lambda f: [*f[:actor], f[actor].upper(), *f[actor + 1 :]])
    read = [codec.decode(b"[%d" % format + FORMAT_1[2:]) for format in (1, 2, 3, 4)]
    assert [(event.tick, event.actor) for event in read] == [
        (6, "BUBBA"),
        (3, "BUBBA"),
        (3, "BUBBA"),
        (3, "bubba"),
    ]


def test_a_log_of_two_formats_is_restored_audited_and_rerun(cli, tmp_path, monkeypatch):
    cli.play("bubba: trample", write_world(tmp_path / "w"))
    monkeypatch.setattr(events, "FORMAT", 2)
    cli.play("bubba: dig")
    assert {orjson.loads(body)[0] for (body,) in cli.sql("SELECT body FROM events")} == {1, 2}
    assert cli.column("verb", "audit", "--actor", "bubba") == ["join", "trample", "dig"]
    assert cli.last("verify")["rerun"] == cli.head()
    monkeypatch.undo()
    assert "format 2, from a newer release" in cli.complaint("replay")


@pytest.mark.parametrize(
    "body", [b"[0,1]", b'["1"]', b"[1,2]", b"{}", FORMAT_1.replace(b",1,1]]", b"]]"), FORMAT_1[:-1] + b",1]"]
)
def test_bytes_that_are_no_event_are_not_taken_for_one(body):
    with pytest.raises((ValueError, LookupError, TypeError)):
        codec.decode(body)


def test_numbers_are_spelt_as_they_were_when_digests_and_checkpoints_were_made():
    numbers = [1e15, 1e16, 1.5e300, 1e-5, 1e-7, 0.1, -0.0, 2**63 - 1]
    assert (
        orjson.dumps(numbers)
        == b"[1000000000000000.0,1e+16,1.5e+300,0.00001,1e-7,0.1,-0.0,9223372036854775807]"
    )
