"""`make soak`: many faults, in rounds that each have every fault once and a seed of their own."""

import argparse
import logging
import random
import shutil
import signal
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from tests.faults.faults import FAULTS, strike
from tests.faults.rig import running_rig


def schedule(seed, names=tuple(FAULTS)):
    return random.Random(seed).sample(names, len(names))


def main():
    parser = argparse.ArgumentParser(prog="make soak ARGS=")
    parser.add_argument("--faults", type=int, default=200, help="how many (200)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the first round (any)")
    parser.add_argument("--only", action="append", choices=FAULTS, help="this fault; may be repeated")
    args = parser.parse_args()
    logging.getLogger("oldgrowth").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers are stopped too
    struck = acknowledged = 0
    for seed in count(args.seed):
        if struck >= args.faults:
            break
        folder = Path(tempfile.mkdtemp(prefix="oldgrowth-soak-"))
        print(f"seed {seed}, with logs in {folder} until it passes", flush=True)
        with running_rig(folder, seed) as rig:
            for name in islice(schedule(seed, args.only or tuple(FAULTS)), args.faults - struck):
                struck, began = struck + 1, time.monotonic()
                print(f"{struck:>5} {name:<20}", end="", flush=True)
                strike(rig, name)
                print(f"ok {time.monotonic() - began:5.1f} s", flush=True)
            acknowledged += len(rig.ledger.acknowledged)
        shutil.rmtree(folder)
    print(f"{struck} faults, {acknowledged:,} acknowledged deeds, and no promise broken")


if __name__ == "__main__":
    main()
