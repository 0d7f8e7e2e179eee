"""`make fuzz`: atheris feeds each parser for a while. An input that breaks one is kept in `found`, as a test."""

import argparse
import logging
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

FOUND = Path(__file__).with_name("found")
CORPUS = Path("build/fuzz")
_WORD = re.compile(rb'"[^" ]*"|[\w@#+.-]+')
_AWKWARD = '0 -1 0.5 1e308 1e999 4294967296 99999999999999999999 null true "" [] {} [[]] "\\ud800" "\\u0000" {x} ² ٣ İ'
_AWKWARD = _AWKWARD.encode().split()

with atheris.instrument_imports(include=["oldgrowth", "service", "projections", "eventstore"]):
    from tests.fuzz.targets import TARGETS


def mutator(seeds):
    """Bytes alone seldom make another word, so half the time it swaps in a whole one, or adds a line."""
    words = sorted({word for seed in seeds for word in _WORD.findall(seed)})

    def mutate(data, most, seed):
        dice, spots = random.Random(seed), list(_WORD.finditer(data))
        if dice.random() < 0.4 or not spots:
            return atheris.Mutate(data, most)
        if dice.random() < 0.2:
            return (data + b"\n" + dice.choice(seeds))[:most]
        spot, word = dice.choice(spots), dice.choice(dice.choice([words, _AWKWARD]))
        return (data[: spot.start()] + word + data[spot.end() :])[:most]

    return mutate


def fuzz(name, bound):
    """libFuzzer ends the process itself, so what the target set up is left for the system to clear."""
    corpus = CORPUS / name
    corpus.mkdir(parents=True, exist_ok=True)
    logging.getLogger("oldgrowth").setLevel(logging.ERROR)
    with TARGETS[name]() as (run, seeds):
        for index, seed in enumerate(seeds):
            (corpus / f"seed-{index}").write_bytes(seed)
        limits = [bound, "-timeout=25", "-verbosity=0", "-print_final_stats=1"]
        atheris.Setup(
            [name, str(corpus), f"-artifact_prefix={FOUND}/{name}-", *limits],
            run,
            custom_mutator=mutator(seeds),
        )
        atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="make fuzz ARGS=")
    parser.add_argument("--only", action="append", choices=TARGETS, help="this parser; may be repeated")
    parser.add_argument("--seconds", type=int, default=60, help="for each (60)")
    parser.add_argument("--runs", type=int, help="so many inputs for each, however long they take")
    parser.add_argument("--here", choices=TARGETS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.here:
        fuzz(args.here, f"-runs={args.runs}" if args.runs else f"-max_total_time={args.seconds}")
    failed = []
    for name in args.only or TARGETS:
        print(f"fuzzing {name}", flush=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            command = [sys.executable, "-m", __package__, "--here", name, *sys.argv[1:]]
            if subprocess.run(command, env=os.environ | {"TMPDIR": scratch}).returncode:
                failed.append(name)
    sys.exit(f"broken: {', '.join(failed)}; see {FOUND}" if failed else None)


if __name__ == "__main__":
    main()
