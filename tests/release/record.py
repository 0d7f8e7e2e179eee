"""Records the history that later releases must open: `python -m tests.release.record FOLDER`.

Run it once for each new stored format, into a new folder beside this file. Never record over an old one.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

from eventstore.binaries import find_binaries
from eventstore.database import Address, Database
from oldgrowth.rules.editions import LATEST
from tests.support import OLDGROWTH

PASSWORD = "kept for ever"
MORNING = """
bubba: fell tree
bubba: dig
alice: say Kept, and then erased.
bubba: say Kept.
alice: mow
mallory: dig
admin: @paint road over field#900,1000 field#1100,1002
admin: @paint roof over field#900,1000 field#910,1002
admin: @spawn log as raft at field#1000,1042 colour=grün
admin: @spawn box as crate at hut#0,1
admin: @spawn squirrel at field#1020,990
wait 120
"""
AFTERNOON = """
alice: ring bell
alice: get fallen tree
bubba: west 900
wait 7
"""
EVENING = """
dot: i
cy: mail dot Kept words.
cy: mail dot
cy: An answer to a question.
admin: @spawn coin at cy quantity=50
cy: give 20 coins to dot
mallory: dig
admin: @mute mallory for 1000 years
"""
ARCHIVE = b"/archive"  # where the dump says that its files are


def record(folder, scratch):
    data, world, archive = scratch / "data", scratch / "keepsake", scratch / "archive"

    def oldgrowth(*args, input=""):
        command = [OLDGROWTH, *map(str, args), "--json", "--data", data]
        done = subprocess.run(command, input=input, text=True, stdout=subprocess.PIPE, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    with Database(Address(data)) as database:
        oldgrowth("run", Path(__file__).with_name("keepsake"), "--seed", 7, "--script", "-", input=MORNING)
        oldgrowth("account", "create", "bubba", input=f"{PASSWORD}\n")
        oldgrowth("account", "grant", "bubba", "auditor")
        oldgrowth("checkpoint", "noon")
        oldgrowth("fork", "otherwise")
        oldgrowth("do", "--as", "alice", "dig", "--timeline", "otherwise")
        oldgrowth("undo", "--actor", "mallory", "--verb", "dig", "--apply")
        oldgrowth("redact", "--actor", "alice", "--apply")
        oldgrowth("run", "--script", "-", input=AFTERNOON)
        oldgrowth("checkpoint", "dusk")
        edited = shutil.copytree(Path(__file__).with_name("keepsake"), world) / "world.py"
        rules = edited.read_text().replace('"keepsake")', f'"keepsake", edition={LATEST})')
        edited.write_text(rules.replace('room("chapel", ', 'room("chapel", title="The Chapel", '))
        oldgrowth("reload", world)
        oldgrowth("run", "--script", "-", input=EVENING)
        oldgrowth("undo", "--actor", "cy", "--verb", "give", "--apply")
        oldgrowth("account", "ban", "203.0.113.0/24")
        oldgrowth("archive", "--to", archive, "--before", "checkpoint:dusk")
        shutil.copytree(archive, folder / "archive")
        oldgrowth("moment", folder / "moment.json")
        oldgrowth("export", folder / "export.jsonl.zst", "--with-accounts")
        answers = {" ".join(question): oldgrowth(*question) for question in QUESTIONS}
        (folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n")
        (folder / "dump.sql.zst").write_bytes(dump_of(database, archive))


def dump_of(database, archive=None):
    """As compressed SQL, less what names this machine."""
    with database.connect(autocommit=True) as connection:
        connection.execute("UPDATE timelines SET holder = NULL, origin = NULL")
        server = ["-h", connection.info.host, "-U", connection.info.user, connection.info.dbname]
    dump = [find_binaries(None) / "pg_dump", "--inserts", "--no-owner", "--no-privileges", *server]
    lines = subprocess.run(dump, stdout=subprocess.PIPE, check=True).stdout.splitlines(keepends=True)
    sql = b"".join(line for line in lines if not line.startswith((b"\\restrict", b"\\unrestrict")))
    return zstandard.compress(sql.replace(bytes(archive), ARCHIVE) if archive else sql, 19)


QUESTIONS = [
    ("status",),
    ("status", "--at", "start"),
    ("status", "--at", "checkpoint:noon"),
    ("status", "--timeline", "otherwise"),
    ("state", "--near", "field#1000,1000", "--radius", "12"),
    ("state", "crate"),
    ("audit", "--actor", "bubba"),
    ("audit", "--actor", "alice"),
    ("audit", "--actor", "cy"),
    ("custody", "handbell"),
    ("undos",),
    ("gazette",),
    ("timelines",),
]

if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        record(target, Path(scratch))
