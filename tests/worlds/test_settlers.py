"""Three settlers who build, burn, write, fight and leave, at random. SETTLER_SEEDS=N tries more."""

import os
import random
from collections import Counter

import pytest

from oldgrowth.testing import Simulation

NAMES = ("ann", "bob", "cleo")
LINES = """
    build hut; build fence; build fence north; build sign; build bridge; enter hut; out; lock hut; unlock hut; open door;
    shut door; name hut Ours; make key; home; dismantle hut; dismantle fence; dismantle bridge; mend hut; burn hut;
    burn fence; burn bridge; burn door; climb fence; climb over fence; climb hut; down; cross footbridge; knock;
    write hello on sign; drop all; get all; drop plank; north 6; south 6; east 6; west 6; fell tree; cut up tree; saw logs;
    pull stump; dig; hit WHO; lift WHO; drop WHO; follow WHO; go to WHO; give key to WHO; trust WHO; pvp on; mail WHO hi;
    tell WHO hi; whisper WHO hi; reply yes; mail; ignore WHO; unignore WHO; chat hi; recap; throw axe at WHO; look
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("SETTLER_SEEDS", "2"))))
def test_nothing_crashes_and_no_part_of_a_hut_is_left_over(seed):
    luck, world, done = random.Random(seed), Simulation("woodland", seed), Counter()
    lines = [line.strip() for line in LINES.split(";")]
    for step in range(1_200):
        name = luck.choice(NAMES)
        if step % 150 == 0:
            for each in NAMES:
                world.connect(each)
                world.do("admin", f"@move {each} forest#4960,4718")
                world.do("admin", f"@spawn plank at {each} quantity=30")
                world.do("admin", f"@spawn torch at {each}")
        line = luck.choice(lines)
        done[line] += world.do(name, line.replace("WHO", luck.choice(NAMES))).outcome == "done"
        if luck.random() < 0.03:
            luck.choice([world.connect, world.disconnect])(name)
        world.wait(luck.choice([0, 1, 1, 2, 5, 5, 30]))

    assert len(world.all("hut")) == len(world.all("hut_inside")) == len(world.all("latched_door"))
    assert done["build hut"] and done["enter hut"] and len(+done) > 40
    assert all(world.find(name).place for name in NAMES)
