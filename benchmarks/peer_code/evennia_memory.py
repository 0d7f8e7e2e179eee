"""Prints the resident bytes that each plain object costs Evennia, in a process that has done nothing else."""

import gc
import os
import sys
from pathlib import Path

import django
import evennia


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def plant(count):
    with django.db.transaction.atomic():
        return [evennia.create_object("typeclasses.objects.Object", key="tree") for _ in range(count)]


django.setup()
evennia._init()
warm, before = plant(50), resident_bytes()
trees = plant(int(sys.argv[1]))
print((resident_bytes() - before) / len(trees))
