"""A seeded vandal among players, citizens and wildlife, undone while the world runs. VANDAL_SEEDS=N tries more."""

import os
import random
from collections import Counter

import pytest

OTHERS = ("ann", "bob")
WRECKING = (
    *["fell tree"] * 3,
    *("burn tree", "dig", "cut up fallen tree", "pull stump", "drag fallen tree east", "get log", "drop log"),
    *("hit ann\nmal: hit ann\nmal: hit ann", "get all from body", "get sword from chest", "drop sword"),
    *("hit deer", "hit squirrel", "north 6", "south 6"),
)
LIVING = (
    "fell tree",
    "get log",
    "fill hole",
    "pull stump",
    "get axe from body",
    "get sword",
    "dig",
    "eat food",
    "east 3",
    "west 3",
    "say oh",
)
KEPT_FOR_EVER = ("axe", "shovel", "sword", "chest", "torch")


def a_night(seed):
    luck, here = random.Random(seed), "forest#4935,4935"
    lines = [
        f"{name}: i\nadmin: @move {name} {here}\nadmin: @spawn food at {name}" for name in ("mal", *OTHERS)
    ]
    lines += [
        f"admin: @spawn {what}"
        for what in ("torch at mal", f"chest as hoard at {here} open=true", "sword at hoard")
    ]
    lines += [f"admin: @spawn {kind} at {here} roam_m=2" for kind in ("deer", "squirrel", "squirrel")]
    lines.append("admin: @set forest weather=clear\nadmin: @set ann health=50 fought_by_players=always")
    lines.append("admin: @set mal blow_ticks=0")
    for _ in range(70):
        lines.append(f"mal: {luck.choice(WRECKING)}")
        if luck.random() < 0.25:
            lines.append(f"{luck.choice(OTHERS)}: {luck.choice(LIVING)}")
        if luck.random() < 0.15:
            lines += [f"admin: @move {name} {here}" for name in ("mal", *OTHERS)]
        lines.append(f"wait {luck.choice((1, 1, 3, 3, 200))}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(int(os.environ.get("VANDAL_SEEDS", "2"))))
def test_all_that_nobody_else_touched_is_back_and_nothing_is_duplicated_or_lost(cli, serve, store, seed):
    cli.script(a_night(seed), "woodland", "--seed", seed)
    deeds = [event for event in cli.rows("audit", "--actor", "mal", "--changed") if event["verb"] != "join"]
    before = store.state_at(deeds[0]["position"] - 1)
    server = serve("--tick-seconds", 0.05)
    onlooker = server.player("cat")

    previewed = cli.rows("undo", "--actor", "mal")
    onlooker.ask("say what a mess")
    applied = cli.rows("undo", "--actor", "mal", "--apply")
    assert [(row["position"], row["result"]) for row in applied] == [
        (row["position"], row["result"]) for row in previewed
    ]
    now = store.state_at(undone_at := cli.last("audit", "--verb", "undo")["position"])
    assert (server.stop(), server.complaints) == (0, "")

    history = cli.rows("audit", "--since", before.position, "--until", undone_at)
    for left in (each for row in applied for each in row["left"] if each["conflict"]):
        assert left["by"] in OTHERS, left
    damaged, others_touched = touched_by(history, ["mal"]), touched_by(history, OTHERS)
    beyond_repair = made_from_or_into(history, others_touched)
    chores = [
        e for e in history if e["verb"] in ("fell", "plant", "cut") and e["actor"] not in ("mal", *OTHERS)
    ]
    citizens_work = {change["name"] for event in chores for change in event["changes"]}
    for name in damaged - beyond_repair - citizens_work:
        assert likeness(now, name) == likeness(before, name), name
    planted = {event["args"].get("sapling") for event in chores}
    assert all(now.find(name) for name in damaged & planted - beyond_repair)

    for kind in KEPT_FOR_EVER:
        assert count(now, kind) == count(before, kind) + (kind in ("axe", "shovel")), kind  # the onlooker's
    for event in (event for event in history if event["verb"] in ("fell", "cut", "blaze")):
        made = [
            c["name"] for c in event["changes"] if c["key"] == "$entity" and c["after"] and ":" in c["name"]
        ]
        source = now.find(event["args"].get("tree") or event["args"].get("timber") or event["actor"])
        if source and (event["verb"] != "fell" or now.kind_of(source).name != "fallen_tree"):
            assert not any(now.find(name) for name in made if not name.startswith("body")), event
    assert cli.last("verify")["ok"]


def is_living(name):
    return name in ("mal", *OTHERS) or name.startswith(("deer:", "squirrel:"))


def touched_by(history, actors):
    """The lifeless things that they changed, or that a fire or rot of their starting changed."""
    theirs, names = set(), set()
    for event in history:
        follows = event["cause"] in theirs and event["verb"] in ("blaze", "rot")
        if (event["actor"] in actors or follows) and event["verb"] != "join":
            theirs.add(event["position"])
            names |= {change["name"] for change in event["changes"] if ":" in change["name"]}
    return {name for name in names if not is_living(name)}


def made_from_or_into(history, names):
    groups = [
        {c["name"] for c in event["changes"] if c["key"] in ("$entity", "kind")}
        for event in history
        if event["verb"] != "undo"
    ]
    found = set(names)
    while more := {name for group in groups if group & found for name in group} - found:
        found |= more
    return found


def likeness(state, name):
    if not (number := state.find(name)):
        return None
    values = {key: value for key, value in state.own_values(number).items() if key != "claimed_by"}
    return state.kind_of(number).name, state.position_text(number), values


def count(state, kind):
    return Counter(state.kind_of(number).name for number in state.extras)[kind]
