"""An edition that has been released never changes. Nothing rewrites its file, and its hash is here to be sure."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import pytest

from oldgrowth import WorldError
from oldgrowth.rules.editions import LATEST
from oldgrowth.rules.records import Reservation
from oldgrowth.testing import Simulation
from tests.release.editions import fixed_by, rulebook_of
from tests.support import write_world

FROZEN = {
    1: "6064bb8dc3dd9f527cbebb4105a31bd88341b65ab95aa2a3b9c6e78dac04f26c",
    2: "0c2d74301e376ce99d9c4a6a1d4abe1301de1dbe748a580e4ee5b49bbd267ad3",
}
RESERVED_FROM = {
    1: """banned blackboard claimed_by climbed_from composed_tick connected fatigue_tick follows_until
    hunger_tick leader muted route scorched thirst_tick""",
    2: "brood frozen_by_admin huts_built moderation_terms next_birth",
}

PLAY = [
    ("bea", "look"),
    ("ann", "hit bea"),
    ("bea", "health"),
    ("ann", "drop axe"),
    ("bea", "get axe"),
    ("bea", "go north 30"),
    ("bea", "dig"),
    ("bea", "inventory"),
    ("ann", "look"),
]


@pytest.mark.parametrize("edition", FROZEN)
def test_a_released_edition_has_just_the_names_and_defaults_that_it_was_released_with(edition):
    frozen = Path(__file__).with_name(f"edition-{edition}.txt").read_text()
    assert sha256(frozen.encode()).hexdigest() == FROZEN[edition]
    assert fixed_by(edition) == set(frozen.splitlines())


@pytest.mark.parametrize("edition", FROZEN)
def test_a_released_edition_reserves_no_more_keys_than_it_did(edition):
    reserved = " ".join(keys for first, keys in RESERVED_FROM.items() if first <= edition)
    assert {rule.key for rule, _ in rulebook_of(edition).declared(Reservation)} == set(reserved.split())


@cache
def later_names(sort):
    first, latest = (
        {line.split()[1] for line in fixed_by(edition) if line.startswith(f"{sort} ")}
        for edition in (1, LATEST)
    )
    assert latest - first, sort
    return sorted(latest - first)


def rules_with_every_later_name():
    keys = ", ".join(f"{key}='my own'" for key in later_names("key"))
    lines = [f"world.amend({kind!r}, {keys})" for kind in ("player", "axe", "hole")]
    lines += [f"world.kind({name!r}, Physical, description='My own.')" for name in later_names("kind")]
    for name in later_names("trait"):
        lines.append(f"world.amend('player', type({name.title().replace('_', '')!r}, (Trait,), {{}}))")
    for name in later_names("timer"):
        lines.append(f"world.timer(name={name!r})(lambda act, owner: None)")
    for word in sorted({*later_names("verb"), *later_names("word")}):
        name = word if word in later_names("verb") else f"my_{word}"
        lines.append(f"world.verb({word!r}, name={name!r})(lambda act: act.tell('My own.'))")
    return "\n".join(lines)


def transcript(world):
    results = [result for actor, line in PLAY for result in (world.do(actor, line), world.wait(120))]
    return [(result.outcome, result.text, result.heard) for result in results]


def test_an_old_world_keeps_its_own_meaning_of_every_name_that_later_editions_use(tmp_path):
    plain = Simulation(write_world(tmp_path / "plain"))
    world = Simulation(write_world(tmp_path / "old", rules_with_every_later_name()))
    assert transcript(world) == transcript(plain)
    for word in later_names("word"):
        assert world.do("ann", word).text == "My own."
    for kind in later_names("kind"):
        world.do("admin", f"@spawn {kind} at ann")
        assert "My own." in world.do("ann", f"examine {kind.replace('_', ' ')}").text
    assert {world.find("bea").get(key) for key in later_names("key")} == {"my own"}


def test_the_same_world_is_told_of_each_clash_when_it_moves_to_the_latest_edition(tmp_path):
    with pytest.raises(WorldError) as raised:
        Simulation(write_world(tmp_path, rules_with_every_later_name(), edition=LATEST))
    for sort in ("kind", "trait", "timer", "verb"):
        for name in later_names(sort):
            assert f"two {sort}s are named {name!r}; rename one. The other is at oldgrowth/" in str(
                raised.value
            )


def test_a_felling_is_undone_though_the_next_edition_has_given_its_stump_a_timer(cli, tmp_path):
    rules = "world.thing('tree', 'elm', at='field#1000,1002')"
    cli.play("mal: fell tree", write_world(tmp_path / "world", rules))
    cli.rows("reload", write_world(tmp_path / "world", rules, edition=2))
    assert "come_up" in str(cli.last("audit", "--verb", "rules")["changes"])
    assert cli.column("result", "undo", "--actor", "mal", "--verb", "fell", "--apply") == ["undone"]
    assert (cli.last("state", "elm")["kind"], cli.rows("state", "--kind", "stump")) == ("tree", [])
    assert cli.last("status")["edition"] == 2
