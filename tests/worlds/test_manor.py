import random

import pytest

from oldgrowth.entities.moving import around
from oldgrowth.testing import Simulation

WALKTHROUGH = """read invitation; open door; n; get torch; light it; w; examine case; open it; get key; e; e; get sabre; w;
u; e; open wardrobe; get mail; wear it; w; d; unlock cellar door; open it; d; hit ghoul; hit it; hit it; e; burn brambles; e;
reflect on my childhood; sign book; enter sarcophagus"""


def test_the_manor_can_be_won_and_not_by_skipping_a_step():
    steps = [step.strip() for step in WALKTHROUGH.split(";")]

    def wins(lines):
        manor = Simulation("manor")
        for line in lines:
            manor.do("bubba", line)
        return bool(manor.find("bubba").get("signed")) and manor.find("bubba").holder.name == "porch"

    assert wins(steps)
    for needed in ("light it", "get key", "hit ghoul", "burn brambles", "reflect on my childhood"):
        assert not wins([step for step in steps if step != needed]), needed


def test_the_host_whispers_only_when_somebody_is_at_the_dish():
    manor = Simulation("manor")
    for line in ("open door", "n", "u"):
        manor.do("bubba", line)
    digest = manor.digest
    assert (manor.wait(1000).heard, manor.digest) == ({}, digest)
    manor.do("bubba", "u")
    assert "Red glass hides a red key" in manor.wait(10).heard["bubba"]


def random_play(seed, length):
    """Mostly sense, since each line is made of a real pattern and things that the player has just seen."""
    dice, manor = random.Random(seed), Simulation("manor", seed)
    rulebook = manor._engine.scope.rulebook
    verbs = [verb for verb in rulebook.verbs.values() if verb.patterns and not verb.role]
    rooms = [room.name for room in manor.all("room")]
    kinds = [kind for kind in rulebook.kinds if kind not in ("player", "zone", "ground", "room")]
    script = []

    def do(actor, line):
        script.append(f"{actor}: {line}")
        return manor.do(actor, line)

    for _ in range(length):
        actor = dice.choice(["ann", "bob", "cy"])
        seen = (
            do(actor, "look").seen
            + [thing.name for thing in manor.find(actor).contents]
            + ["it", "all", "me"]
        )
        known, room = [name for name in seen if manor.find(name)] or [actor], manor.find(actor).place.holder
        if (roll := dice.random()) < 0.03:
            script.append("wait 7")
            manor.wait(7)
        elif roll < 0.2:
            thing = dice.choice(known)
            builds = [f"@spawn {dice.choice(kinds)} at {dice.choice([room, actor, thing])}"] * 3
            builds += [
                f"@move {actor} {dice.choice(rooms[:3] + rooms)}",
                f"@trait {thing} +{dice.choice(sorted(rulebook.traits))}",
            ]
            builds += [
                f"@set {thing} {dice.choice(['faces', 'leads_to'])}={dice.choice([*rooms, *known])}",
                f"@set {thing} capacity=500 tint=red",
            ]
            do("admin", dice.choice(builds))
        else:
            for _ in range(4):
                words = dice.choice(dice.choice(verbs).patterns).usage.split()
                fill = {"DIRECTION": ["n", "s", "e", "w", "u", "d", "in"], "METRES": ["3"]}
                if (
                    do(
                        actor, " ".join(dice.choice(fill.get(w, seen)) if w.isupper() else w for w in words)
                    ).outcome
                    == "done"
                ):
                    break
    return manor, script


@pytest.mark.parametrize("seed", range(8))
def test_random_play_across_all_systems_never_crashes_or_loops_and_replays(cli, seed):
    manor, script = random_play(seed, 700)
    state = manor._engine.state
    for number in state.all_numbers():
        assert len(around(manor.find(state.name_of(number)))) <= 33
    cli.script("\n".join(script), "manor", "--seed", seed)
    assert len({row["verb"] for row in cli.rows("audit") if row["outcome"] == "done"}) > 15
    assert cli.last("replay")["digest"] == cli.digest() == manor.digest
