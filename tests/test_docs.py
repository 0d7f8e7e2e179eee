"""The docs are run. With UPDATE_DOCS=1, their transcripts are rewritten from what happens.

A `console` block is a transcript: each `$ ` line is run, in one folder for the whole page. A block that
follows `<!-- file: NAME -->` is written to that file, and one that follows `<!-- append: NAME -->` added to it.
After `<!-- a new database -->`, the page starts with no world again.
"""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import eventstore.limits
import oldgrowth.limits
import service.limits
from service.cli import build_commands
from tests.release.test_surface import SYSTEMS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEW_DATABASE = "<!-- a new database -->"
BLOCK = re.compile(rf"(?:<!-- (file|append): (\S+) -->\n)?```(\w+)\n(.*?)```|{NEW_DATABASE}", re.DOTALL)
# What differs from run to run: the wall clock, and hashes over it or over source files.
VARYING = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+\+00:00|\b[0-9a-f]{64}\b|<world \w+>| in \d+\.\d+s")


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_each_transcript_is_what_really_happens(page, tmp_path, new_url):
    env = os.environ | {"TZ": "UTC", "OLDGROWTH_DATABASE_URL": new_url()}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"

    def perform(block):
        action, file, language, text = block.groups()
        if block[0] == NEW_DATABASE:
            env["OLDGROWTH_DATABASE_URL"] = new_url()
        if action:
            with (tmp_path / file).open("w" if action == "file" else "a") as out:
                out.write(text)
        if language != "console":
            return block[0]
        transcript = ""
        for line in re.findall(r"^\$ (.*)", text, re.MULTILINE):
            done = subprocess.run(
                line,
                shell=True,
                cwd=tmp_path,
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            transcript += f"$ {line}\n{done.stdout}"
        return f"```console\n{transcript}```"

    written = page.read_text()
    actual = BLOCK.sub(perform, written)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(actual)
    assert VARYING.sub("...", actual) == VARYING.sub("...", page.read_text())


def test_every_limit_is_documented_with_its_value():
    rows = (ROOT / "docs" / "limits.md").read_text()
    for module in map(importlib.import_module, SYSTEMS):
        for name, value in vars(module).items():
            assert not name.startswith("MAX_") or f"| `{name}` | {value:,} |" in rows
    for module in (oldgrowth.limits, service.limits, eventstore.limits):
        for name, value in vars(module).items():
            assert not name.isupper() or f"| `{name}` | {value:,} |" in rows


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text()
    for name, parser in build_commands()._subcommands.choices.items():
        assert f"`{name}" in manual
        for option in parser._option_string_actions:
            assert option in ("-h", "--help") or option in manual, option


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", BLOCK.sub("", page.read_text())):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in slugs, f"{page.name}: {file}#{anchor}"


def test_the_readme_explains_the_event_that_it_finds():
    page = (ROOT / "README.md").read_text()
    found = re.search(r"\$ oldgrowth bisect .*\n +(\d+) ", page)[1]
    assert f"$ oldgrowth explain {found}\n" in page


def test_the_debugging_page_follows_the_event_that_it_finds():
    page = (ROOT / "docs" / "debugging.md").read_text()
    found = re.search(r"\$ oldgrowth bisect .*\n +(\d+) ", page)[1]
    assert f"$ oldgrowth explain {found}\n" in page and f"$ oldgrowth extract {found} " in page
    assert re.search(
        r"It fails now\..*1 failed.*1 passed.*buy: \d+ would differ.*five_axes broke", page, re.DOTALL
    )
