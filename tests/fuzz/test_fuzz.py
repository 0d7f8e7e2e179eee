"""Whatever `make fuzz` starts from, and whatever it has ever found, without the fuzzer."""

from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_no_known_input_breaks_a_parser(name):
    found = sorted(Path(__file__).with_name("found").glob(f"{name}-*"))
    with TARGETS[name]() as (run, seeds):
        for data in [*seeds, *map(Path.read_bytes, found)]:
            print(data[:200])
            run(data)
