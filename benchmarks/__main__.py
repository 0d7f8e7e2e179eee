import argparse
import importlib
import os
import platform

NAMES = ("memory", "scaling", "systems", "telnet", "history")

parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"there is no benchmark {unknown.pop()!r}")

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
print("| work | Oldgrowth | baseline | result | target | |\n| --- | --- | --- | --- | --- | --- |")
for name in names:
    for figure in importlib.import_module(f"benchmarks.{name}").measure():
        print(figure, flush=True)
