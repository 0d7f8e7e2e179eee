"""For random scripts, the live, restored and re-run worlds agree: from every checkpoint, in any process."""

import random

import pytest

from oldgrowth.testing import Simulation
from tests.support import write_world

RULES = """
    class Restless(Trait):
        moods: tuple = ()

    world.kind("imp", Physical, Restless)
    world.scatter("tree", "wood", 300, over=("field#960,960", "field#1040,1040"))
    world.room("hall", exits={"out": "field#1000,1000"})

    @world.every(40_000, Restless)
    def fidget(act, imp):
        near = [path.target for path in act.search(can_reach(9) & provides(Physical))]
        imp.moods = [*imp.moods[-3:], {"of": act.random.choice(near).name, "by": act.random.below(1000) / 7}]
        assert act.random.below(12), "an imp has crashed"
        act.notify("{Actor} {fidget}.")

    @world.on("say", Restless)
    def startle(act, imp, notification):
        imp.startled = act.random.below(5)

    @world.verb("fumble")
    def fumble(act):
        act.destroy(act.spawn("stump", act.actor))
        act.destroy(act.actor)
        raise ValueError("dropped it")
"""
PAINTS = ("sea", "river", "road", "roof", "wall")
DEEDS = """fell tree; fell tree; cut up fallen tree; drag fallen tree east; get log; drop log; pull stump; burn log; dig;
fill hole; say hello; north 7; south 7; west 4; east 4; go to stump; look; give axe to bubba; drop shovel; get shovel;
climb tree; climb down; follow bubba; stop; north 150; mow; throw log east; burn tree; lift alice; go to squirrel;
fumble; out; get imp; xyzzy"""


def random_script(dice, length):
    def anything():
        return dice.choice([f"tree:{dice.randint(3, 302)}", f"n{dice.randint(0, 5)}", "bubba", "hall"])

    def place():
        return dice.choice([anything(), *[f"field#{dice.randint(995, 1005)},{dice.randint(995, 1005)}"] * 3])

    builds = [
        lambda: (
            f"@spawn {dice.choice(['imp', 'torch', 'box', 'stump', 'wall', 'squirrel', 'log'])} as n{dice.randint(0, 5)} at {place()}"
        ),
        lambda: (
            f"@set {anything()} {dice.choice(['height=18', 'height=2.5', 'colour=red', 'x=[1, {}]', 'x=null'])}"
        ),
        lambda: f"@move {anything()} {place()}",
        lambda: f"@destroy {dice.choice([f'tree:{dice.randint(3, 302)}', f'n{dice.randint(0, 5)}'])}",
        lambda: f"@trait {anything()} {dice.choice('+-')}{dice.choice(['restless', 'flammable', 'fixed'])}",
        lambda: f"@paint {dice.choice(PAINTS)} over field#1006,{dice.randint(990, 1010)} field#1030,1000",
        lambda: "@scatter log 5 over field#990,990 field#1010,1010",
    ]
    for _ in range(length):
        roll = dice.random()
        if roll < 0.1:
            yield "wait", dice.choice([1, 50, 30_000, 120_000])
        elif roll < 0.35:
            yield "admin", dice.choice(builds)()
        else:
            yield dice.choice(["bubba", "alice", "zoë"]), dice.choice(DEEDS.split(";")).strip()


@pytest.mark.parametrize("seed", range(3))
def test_live_restored_and_rerun_digests_agree_from_every_checkpoint(cli, tmp_path, seed):
    dice, world = random.Random(seed), write_world(tmp_path / "world", RULES)
    live, digests = Simulation(world, seed, allow_crashes=True), {}
    for part in range(4):
        steps = list(random_script(dice, 70))
        told = [live.wait(what) if who == "wait" else live.do(who, what) for who, what in steps]
        script = "\n".join(f"wait {what}" if who == "wait" else f"{who}: {what}" for who, what in steps)
        results = cli.script(script, world, "--seed", seed)
        assert [r["outcome"] for r in results] == [
            t.outcome for t, s in zip(told, steps, strict=True) if s[0] != "wait"
        ]
        digests[f"part{part}"] = live.digest
        assert cli.last("checkpoint", f"part{part}")["digest"] == live.digest

    for start in ["start", *(f"checkpoint:{name}" for name in cli.column("name", "checkpoints"))]:
        replayed = cli.last("replay", "--from", start)
        assert (replayed["digest"], replayed["diverged_at"], replayed["restored"]) == (live.digest, None, 0)
    for _ in range(4):
        after, upto = sorted(dice.sample(range(1, cli.head()), 2))
        assert cli.last("replay", "--from", after, "--to", upto)["digest"] == cli.digest("--at", upto)
    elsewhere = cli.process("replay", "--json", PYTHONHASHSEED=str(seed + 1)).rows[-1]
    assert [elsewhere[key] for key in ("digest", "differed", "events", "restored")] == [
        live.digest,
        0,
        cli.head(),
        0,
    ]
    assert cli.last("verify")["ok"]

    positions = dict(
        zip(cli.column("name", "checkpoints"), cli.column("position", "checkpoints"), strict=True)
    )
    cli.sql("DELETE FROM checkpoints")
    assert {name: cli.digest("--at", positions[name]) for name in digests} == digests


@pytest.mark.parametrize("seed", range(3))
def test_undoing_anyone_leaves_a_world_that_verifies_and_undoing_everyone_leaves_what_was_there(
    cli, tmp_path, seed
):
    dice = random.Random(seed)
    cli.play("bubba: i\nalice: i\nzoë: i", write_world(tmp_path / "world", RULES))
    start, digest = cli.head(), cli.digest()
    cli.script(
        "\n".join(
            f"wait {what}" if who == "wait" else f"{who}: {what}" for who, what in random_script(dice, 120)
        )
    )
    cli.rows("fork", "all")

    for actor in ("bubba", "admin"):
        preview = cli.rows("undo", "--actor", actor)
        assert [row | {"operation": None} for row in cli.rows("undo", "--actor", actor, "--apply")] == preview
    cli.script("wait 500000\nalice: fell tree")
    everything = cli.rows("state")
    names = {row["name"] for row in everything}
    assert len(names) == len(everything)
    assert all(row["position"] is None or row["position"].partition("#")[0] in names for row in everything)
    assert cli.last("verify")["ok"]

    assert set(cli.column("result", "undo", "--since", start, "--apply", "--timeline", "all")) == {"undone"}
    assert cli.digest("--timeline", "all") == digest
    assert cli.last("verify", "--timeline", "all")["ok"]
