"""Records a lived-in history of each bundled world: `python -m tests.release.record_lived FOLDER`.

Run it once with each release, into a new folder beside this file. Later releases re-run what it stored.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from eventstore.database import Address, Database
from oldgrowth.testing import Simulation
from tests.release.record import PASSWORD
from tests.support import OLDGROWTH, Cli, Server

SEED = 11
WORLDS = Path(__file__).parents[2] / "worlds"
PLAYERS = ("bubba", "alice", "mallory", "cy")
LINES = """
get {0}; drop {1}; examine {0}; open {0}; close {0}; put {1} in {0}; put {1} on {0}; give {1} to {0}; wear {1};
remove {1}; eat {0}; drink {0}; light {0}; douse {0}; hit {0}; shoot {0}; throw {1} at {0}; burn {0}; fell {0};
cut {0}; drag {0} {2}; pull {0}; dig; fill {0}; climb {0}; climb down; lift {0}; climb into {0}; climb out;
sit on {0}; stand; lock {0}; unlock {0}; enter {0}; harvest {0}; mow; trample; {2}; {2}; {2} 25; go to {0};
follow {0}; stop; say Look at that.; shout Over here!; emote waves; whisper {0} Not a word.; reflect on my childhood
"""
SECOND_EDITION_LINES = """
talk to {0}; ask {0} about work; sell {1}; buy log; saw {1}; build signpost; build fence {2}; build hut; mend {0};
dismantle {0}; write Keep out on {0}; wave to {0}; chat Anyone about?; mail bubba Look at this.; trust alice; pvp on; knock on {0}
"""
ADDED_RULES = """
from oldgrowth import Physical, Sound, Trait, within_reach

from .world import world


class Ringable(Trait):
    times_rung: int = 0


world.kind("handbell", Physical, Ringable)
world.thing("handbell", "added-bell", at="{where}")


@world.verb("jingle {{bell}}", bell=within_reach(Ringable))
def jingle(act, bell):
    bell.times_rung += 1
    act.notify("{{Actor}} {{jingle}} {{bell}}.", Sound("a bell", 80))
"""

SANDBOX = """
admin: @scatter tree 400 over field#900,1005 field#1100,1100
admin: @paint river over field#700,960 field#1400,972
admin: @paint sea over field#1401,0 field#9000,9000
admin: @paint road over field#800,990 field#1200,993
admin: @paint roof over field#1020,995 field#1030,1000
admin: @spawn room as hut
admin: @spawn room as loft dark=true
admin: @exit hut up loft
admin: @spawn door as trapdoor at hut
admin: @hang trapdoor up
admin: @spawn gate as hut-gate at field#1004,998 leads_to=hut
admin: @spawn gate as way-out at hut leads_to=field#1003,997
admin: @spawn gate as chute at loft leads_to=field#1003,997
admin: @spawn mirror at hut faces=loft
admin: @spawn stockpile at field#998,998 type=food
admin: @spawn citizen as hob at field#1002,1000
admin: @spawn citizen as nan at field#1003,1000
admin: @spawn dragon at field#1050,1050,60
""" + "".join(
    f"admin: @spawn {kind} at field#{999 + n % 3},{999 + n // 3 % 3}\n"
    for n, kind in enumerate(
        2 * ["axe", "shovel", "torch", "bow", "arrow", "arrow", "sword", "armour", "garment", "blindfold"]
        + 2 * ["box", "bag", "food", "flask", "lamp", "ball", "log", "berry_bush", "deer", "squirrel"]
        + ["chest", "key", "glass_box", "chair", "table", "scythe", "boulder", "wall"]
    )
)
MANOR_TOUR = """
read invitation; open door; n; get torch; light it; w; examine case; open it; get key; e; e; get sabre; w; u; e; open wardrobe;
get mail; wear it; w; d; unlock cellar door; open it; d; hit ghoul; hit it; hit it; e; burn brambles; e;
reflect on my childhood; sign book; enter sarcophagus
"""
MANOR = "\n".join(f"bubba: {line.strip()}" for line in MANOR_TOUR.split(";"))
WOODLAND = """
bubba: fell tree
bubba: cut up fallen tree
bubba: replant stump
alice: enter gate
alice: get torch
alice: north
alice: blackboard
alice: post Throw a Party
alice: read newspaper
cy: go to inn door
wait 5
cy: enter door
admin: @spawn plank at bubba quantity=40
admin: @spawn coin at alice quantity=30
bubba: south 40
wait 2
bubba: build hut
bubba: name hut Dunroamin
bubba: enter hut
bubba: out
alice: talk
bubba: pvp on
alice: pvp on
"""
OUTDOOR_MISCHIEF = """
admin: @move mallory {glade}
admin: @move bubba {glade}
admin: @move alice {glade}
admin: @spawn torch at mallory
admin: @spawn shovel at mallory
admin: @spawn sword at bubba
admin: @spawn deer at {glade}
admin: @spawn tree at {glade}
admin: @set {zone} weather=clear
mallory: burn tree
wait 14
bubba: weather
admin: @set {zone} weather=rain
wait 6
bubba: weather
admin: @set {zone} weather={usual}
admin: @spawn deer at {glade}
bubba: hit deer
bubba: hit deer
admin: @spawn log at {river}
admin: @spawn log at {glade} rot_days=0.2
wait 40
"""
INDOOR_MISCHIEF = """
admin: @move mallory hall
admin: @move bubba hall
admin: @move alice hall
admin: @spawn torch at mallory
admin: @spawn sword at bubba
admin: @spawn chair at hall
mallory: burn chair
admin: @trait hall +burning
wait 6
admin: @trait hall -burning
admin: @move cy observatory
wait 40
"""
BRAWL = (
    "admin: @set alice health=30\n" + "alice: hit bubba\nbubba: hit alice\n" * 3 + "alice: read newspaper\n"
)
# For each world: its opening scene, its mischief, a scene that is undone, and how many ticks a rest may last.
SCENES = {
    "sandbox": (
        SANDBOX,
        OUTDOOR_MISCHIEF.format(zone="field", glade="field#1040,1050", river="field#1100,966", usual="clear"),
        "admin: @move mallory field#1200,1200\nadmin: @spawn shovel at mallory\nmallory: dig",
        60,
    ),
    "manor": (MANOR, INDOOR_MISCHIEF, "admin: @spawn ball at mallory\nmallory: drop ball", 20),
    "woodland": (
        WOODLAND,
        OUTDOOR_MISCHIEF.format(
            zone="forest", glade="forest#5300,5100", river="forest#6300,4690", usual='""'
        ),
        "admin: @move mallory forest#5400,5200\nadmin: @spawn axe at mallory\nmallory: fell oak",
        120,
    ),
}


def wandering(world, opening, turns, longest_rest):
    """The opening, and then players who try things on what they see. Few of the tries that fail are kept."""
    dice, simulation, script = random.Random(SEED), Simulation(world, SEED), []

    def take(line):
        script.append(line)
        if line.startswith("wait "):
            return simulation.wait(int(line.split()[1]))
        return simulation.do(*line.split(": ", 1))

    for line in filter(None, opening.splitlines()):
        take(line)
    lines = f"{LINES};{SECOND_EDITION_LINES}" if simulation.find("admin").get("edition") else LINES
    for _ in range(turns):
        actor = dice.choice(PLAYERS)
        seen = take(f"{actor}: look").seen or [actor]
        held = [thing.name for thing in simulation.find(actor).contents] or seen
        for _ in range(30):
            things = (f"#{simulation.find(dice.choice(names)).number}" for names in (seen[:15], held))
            way = dice.choice(["north", "south", "east", "west", "up", "down"])
            line = dice.choice(lines.split(";")).strip().format(*things, way)
            with simulation.supposing():
                is_done = simulation.do(actor, line).outcome == "done"
            if is_done or dice.random() < 0.02:
                take(f"{actor}: {line}")
                break
        if dice.random() < 0.12:
            take(f"wait {dice.choice([1, 2, 5, longest_rest])}")
    return "\n".join(script)


def record(world, folder, scratch):
    data, (opening, mischief, vandalism, longest_rest) = scratch / "data", SCENES[world]

    def oldgrowth(*args, input=""):
        command = [OLDGROWTH, *map(str, args), "--json", "--data", data]
        done = subprocess.run(command, input=input, text=True, stdout=subprocess.PIPE, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def play(script, *args):
        for result in oldgrowth("run", "--script", "-", *args, input=script):
            assert result["outcome"] != "error", result

    with Database(Address(data)):  # so that Postgres stays up between the commands
        play(wandering(world, opening, 1200, longest_rest), world, "--seed", SEED)
        oldgrowth("account", "create", "bubba", input=f"{PASSWORD}\n")
        oldgrowth("account", "grant", "bubba", "builder")
        oldgrowth("checkpoint", "quiet")
        play(mischief + BRAWL)
        oldgrowth("fork", "otherwise")
        play(f"{mischief}wait 200", "--timeline", "otherwise")
        play(vandalism)
        undone = oldgrowth("audit", "--actor", "mallory")[-1]["position"]
        assert oldgrowth("undo", "--event", undone, "--apply")[0]["conflict"] is None
        edited = shutil.copytree(WORLDS / world, scratch / world)
        (edited / "zz_added.py").write_text(ADDED_RULES.format(where="bubba"))
        oldgrowth("reload", edited)
        server = Server(Cli(["--data", str(data)], scratch, None), "--tick-seconds", 0.02)
        try:
            bubba, dot = server.connect(), server.player("dot")
            bubba.ask(f"connect bubba {PASSWORD}")
            for line in ("jingle handbell", "say We are back.", "tell dot Welcome.", "north", "south"):
                bubba.ask(line)
                dot.ask(line)
                time.sleep(0.2)
            oldgrowth("account", "mute", "dot")
            dot.ask("say Hello?")
        finally:
            server.stop()
            server.kill()
        oldgrowth("redact", "--actor", "dot", "--apply")
        play("wait 300\nbubba: jingle handbell\nbubba: read newspaper")
        assert oldgrowth("verify")[-1]["ok"]
        oldgrowth("export", folder / f"{world}.jsonl.zst", "--with-accounts")
        answers = {" ".join(question): oldgrowth(*question) for question in QUESTIONS}
        (folder / f"{world}.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n")


QUESTIONS = [
    ("status",),
    ("status", "--at", "checkpoint:quiet"),
    ("status", "--timeline", "otherwise"),
    ("gazette",),
    ("timelines",),
    ("replay", "--as", "bubba", "--from", "checkpoint:quiet"),
]

if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir()
    for name in SCENES:
        with tempfile.TemporaryDirectory() as temporary:
            record(name, target, Path(temporary))
