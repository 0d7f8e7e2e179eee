import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

# Each module with a function `measure` is a benchmark.
NAMES = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if "\ndef measure(" in path.read_text()
]

parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"there is no benchmark {unknown.pop()!r}")

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
print(
    "| work | Oldgrowth | baseline | result | target | |\n| --- | --- | --- | --- | --- | --- |", flush=True
)
failed = []
for name in names:
    # None inherits the heap of the one before, or its unwritten pages.
    os.sync()
    printing = f"from benchmarks.{name} import measure\nfor figure in measure(): print(figure)"
    if subprocess.run([sys.executable, "-u", "-c", printing]).returncode:
        failed.append(name)
sys.exit(f"these did not finish: {' '.join(failed)}" if failed else None)
