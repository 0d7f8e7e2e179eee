"""A newcomer's month in woodland, as the log keeps it."""

import shutil
from pathlib import Path

import psycopg
import zstandard

import worlds
from oldgrowth import days
from tests.release.record import PASSWORD
from tests.release.record_lived import ADDED_RULES
from tests.release.test_lived_histories import WOODLAND

FIRST_DAY = """
bob: look
ann: go to square
wait 60
ann: talk
admin: @move ann forest#4940,4900
ann: fell tree
wait 30
ann: cut up tree
wait 10
ann: fell tree
wait 30
ann: cut up tree
wait 10
ann: saw logs
wait 10
ann: build hut
ann: name hut Dun Roamin
ann: fell tree
wait 40
ann: cut up tree
wait 10
ann: get logs
wait 10
ann: go to square
wait 120
ann: sell logs
ann: mail bob come and see my hut
"""

VANDALISM = """
ann: i
bob: i
mal: i
admin: @move mal square
admin: @move ann square
mal: pin ZZTOP on board
mal: mail bob ZZTOP
mal: chat ZZTOP
mal: alias zz say ZZTOP
mal: describe me as ZZTOP
mal: sell axe
ann: pin good morning on board
ann: chat good morning
ann: mail bob good morning
admin: @move mal forest#4940,4900
admin: @spawn plank at mal quantity=40
mal: build hut
mal: name hut ZZTOP
mal: build fence
mal: build sign
mal: write ZZTOP on sign
wait 100
"""


def test_a_newcomer_earns_builds_and_comes_back_a_month_later(cli, serve):
    story = "\n".join(row["text"] for row in cli.play(FIRST_DAY, "woodland"))
    assert "we're short of logs" in story and "at three coins a log" in story
    server = serve("--tick-seconds", 3600)
    ann = come_as(cli, server, "ann")
    ann.socket.close()
    bob = come_as(cli, server, "bob")
    assert "come and see my hut" in bob.ask("mail")
    bob.ask("reply it leans")
    assert server.stop() == 0

    cli.script(f"wait {days(30)}")
    server = serve("--tick-seconds", 3600)
    ann = come_as(cli, server, "ann")
    assert "Your hut has weathered grey." in ann.arrival and "Your name is in the newspaper." in ann.arrival
    assert "it leans" in ann.ask("mail")
    assert "Ann Builds Hut" in ann.ask("newspaper")
    assert (server.stop(), server.complaints) == (0, "")
    assert cli.last("verify")["ok"]


def come_as(cli, server, name):
    cli.process("account", "create", name, input="hunter2\n")  # in vain, the second time
    return server.player(name, "connect")


def test_redact_erases_all_that_a_vandal_wrote(cli):
    cli.play(VANDALISM, "woodland")
    reading = "admin: @move bob square\nbob: read board\nbob: chat\nbob: mail all\nmal: aliases\n"
    reading += "admin: @move bob forest#4940,4900\nbob: x mal\nbob: x hut\nbob: x signpost"
    assert sum("ZZTOP" in row["text"] for row in cli.play(reading)) == 7
    cli.rows("redact", "--actor", "mal", "--apply")
    after = str(cli.play(reading))
    assert "ZZTOP" not in after and after.count("good morning") == 3
    assert "zztop" not in str(cli.sql("SELECT events::text FROM events")).lower()
    assert cli.last("verify")["ok"]


def test_undo_takes_back_all_that_a_vandal_did_and_nothing_of_the_others(cli):
    cli.play(VANDALISM, "woodland")
    cli.rows("undo", "--actor", "mal", "--apply")
    for kind in ("hut", "hut_inside", "latched_door", "fence", "signpost"):
        assert not cli.rows("state", "--kind", kind)
    after = str(cli.play("admin: @move bob square\nbob: read board\nbob: chat\nbob: mail all"))
    assert "ZZTOP" not in after and after.count("good morning") == 3
    assert sum(row["state"]["quantity"] for row in cli.rows("state", "--kind", "coin")) == 1_000_000
    assert cli.last("verify")["ok"]


def test_the_woodland_of_release_1_gains_it_all_by_a_reload(cli, serve, tmp_path):
    with psycopg.connect(cli.url, autocommit=True) as connection:
        connection.execute(zstandard.decompress(WOODLAND.with_suffix(".sql.zst").read_bytes()))
    stumps = cli.column("name", "state", "--kind", "stump")
    server = serve("--tick-seconds", 3600)
    edited = shutil.copytree(Path(worlds.__file__).parent / "woodland", tmp_path / "woodland")
    (edited / "zz_added.py").write_text(ADDED_RULES.format(where="bubba"))  # as its keeper had added
    assert "kept" not in [row["result"] for row in cli.last("reload", edited)["plan"]]
    bubba = server.connect()
    bubba.ask(f"connect bubba {PASSWORD}")
    cli.rows("do", "--as", "admin", "@move bubba square")
    cli.rows("do", "--as", "admin", "@move aldous square")
    cli.rows("do", "--as", "admin", "@spawn log at bubba")
    assert "says" in bubba.ask("talk to aldous")
    assert "coins" in bubba.ask("sell log")
    assert "You pin" in bubba.ask("pin still here on board")
    assert "[chat] Bubba" in bubba.ask("chat hello")
    assert "Each was chosen" in bubba.ask("x cobbles")
    assert "safe place" in bubba.ask("hit aldous")
    assert (server.stop(), server.complaints) == (0, "oldgrowth: woodland has moved from edition 1 to 2\n")
    assert cli.column("name", "state", "--kind", "stump") == stumps
    assert cli.last("verify")["ok"]
