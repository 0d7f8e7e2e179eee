import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from service.doors.web import shapes
from service.limits import MAX_MAP_THINGS, MAX_REQUEST_BYTES
from tests.support import eventually

STORY = """
    admin: @spawn tree as oak at field#1000,1001
    admin: @spawn axe at field#1000,1000
    admin: @scatter boulder 10000 over field#2000,2000 field#2999,2999
    admin: @paint road over field#990,990 field#992,1010
    bubba: get axe
    alice: whisper bubba the secret
    wait 60
    bubba: fell oak
    admin: @move bubba field#1005,1000
"""


@pytest.fixture
def server(cli, request):
    cli.play(STORY, "sandbox")
    started = request.getfixturevalue("serve")("--tick-seconds", 3600)
    yield started
    assert started.complaints == ""


def got(client, path, **params):
    response = client.get(path, params=params)
    assert response.status_code == 200, response.text
    return response.json()


def pages(client, path, key, **params):
    page = got(client, path, **params)
    return page[key] + (
        pages(client, path, key, **{**params, "cursor": page["next"]}) if page["next"] else []
    )


def test_history_is_what_the_command_line_says_it_is(cli, server, person):
    eve = person(server, "eve", "auditor")
    for when in ("now", "start", "tick:30", "6"):
        assert got(eve, "status", at=when).items() >= cli.last("status", "--at", when).items()
    near = {"near": "field#1000,1000", "radius": 20, "at": "tick:30"}
    listed = cli.rows("state", *[f"--{key}={value}" for key, value in near.items()])
    assert pages(eve, "state", "entities", limit=2, **near) == listed
    assert [got(eve, "state/oak", at=when)["kind"] for when in ("now", "tick:30")] == ["fallen_tree", "tree"]

    trail = cli.rows("audit")
    assert [
        {key: event[key] for key in trail[0]} for event in pages(eve, "audit", "events", limit=3)
    ] == trail
    newest = pages(eve, "audit", "events", limit=1, order="newest", actor="bubba", people=True)
    assert [event["verb"] for event in newest] == ["fell", "get", "join"]
    assert [e["position"] for e in got(eve, "why/oak")["events"]] == cli.column("position", "why", "oak")
    assert [e["verb"] for e in got(eve, "why/oak", at="tick:30")["events"]] == ["@spawn"]
    assert [step["place"] for step in got(eve, "path/bubba")["steps"]] == [
        "field#1000,1000",
        "field#1005,1000",
    ]
    assert [s["headline"] for s in got(eve, "gazette")["stories"]] == cli.column("headline", "gazette") != []
    assert sorted(got(eve, "gazette")["stories"][0]) == sorted(shapes.Story.model_fields)
    assert [got(eve, path)["truncated"] for path in ("why/oak", "path/bubba")] == [False, False]
    assert [name[:4] for name in got(eve, "state/bubba")["contents"]] == ["axe:"]
    assert "read audit on main" in cli.column("action", "account", "log")

    close = got(eve, "map/field", west=980, south=980, east=1020, north=1020)
    assert ["oak", "fallen_tree", 1000, 1001] in [thing[:4] for thing in close["things"]]
    assert sum((e - w + 1) * (n - s + 1) for w, s, e, n, _ in close["ground"]["patches"]) == 3 * 21
    far = got(eve, "map/field")
    assert len(far["things"]) < MAX_MAP_THINGS < 10_000 < sum(far["density"]["counts"])

    for path, params, status, complaint in (
        ("status", {"at": "03/04/2026"}, 400, "ambiguous"),
        ("state/oek", {}, 404, "no entity 'oek'"),
        ("audit", {"actor": "buba\0"}, 404, "bubba"),
        ("audit", {"limit": 10**6}, 422, "query.limit"),
        ("map/oak", {}, 400, "not a zone"),
    ):
        refused = eve.get(path, params=params)
        assert (refused.status_code, complaint in refused.json()["detail"]) == (status, True), refused.text


def test_without_the_role_every_history_route_is_refused(cli, server, person):
    mallory, eve = person(server, "mallory", "builder"), person(server, "eve", "auditor")
    paths = got(mallory, "openapi.json")["paths"]
    open_to_players = {"/healthz", "/metrics", "/api/v1/session", "/api/v1/tokens", "/api/v1/commands"}
    routes = [(method, path) for path in paths.keys() - open_to_players for method in paths[path]]
    assert len(routes) > 10
    for method, path in routes:
        url = server.url + path.replace("{name}", "bubba")
        assert mallory.request(method, url, json={}).status_code == 403
        assert (
            mallory.request(method, url, json={}, headers={"Authorization": "Bearer og_x"}).status_code == 401
        )
        assert mallory.request(method, url, json={}, headers={"Authorization": ""}).status_code == 401
    assert eve.post("undo", json={"actor": "bubba"}).status_code == 403
    assert eve.post("commands", json={"command": "@spawn ball"}).json()["outcome"] == "refused"
    assert eve.post("commands", json={"command": "look", "actor": "admin"}).status_code == 422
    assert "the secret" in eve.get("audit").text
    cli.rows("account", "revoke", "eve", "auditor")
    assert eve.get("audit").status_code == 403
    cli.rows("account", "ban", "eve")
    assert "banned" in eve.post("commands", json={"command": "look"}).json()["detail"]


def test_a_cookie_works_only_for_the_servers_own_pages(server, person):
    person(server, "eve", "admin")
    own, say = {"X-Requested-With": "test", "Origin": server.url}, {"command": "say hi"}
    password = {"name": "EVE", "password": "hunter2"}
    with httpx.Client(base_url=f"{server.url}/api/v1") as browser:
        assert browser.post("session", json={**password, "password": "wrong"}).status_code == 401
        assert (
            browser.post("session", json=password, headers={"Origin": "http://other.test"}).status_code == 403
        )
        signed_in = browser.post("session", json=password)
        assert signed_in.json() == {"name": "eve", "roles": ["admin"], "read_only": False}
        assert {"HttpOnly", "SameSite=strict"} <= set(signed_in.headers["set-cookie"].split("; "))
        for headers in ({}, own | {"Origin": "null"}, own | {"Origin": "http://127.0.0.1:1"}):
            assert browser.post("commands", json=say, headers=headers).status_code == 403
        assert browser.get("status", headers={"Host": "rebound.test"}).status_code == 403
        assert browser.post("commands", json=say, headers=own).json()["text"] == 'You say, "hi"'

        cookie = browser.cookies["oldgrowth"]
        assert browser.get("session", headers={"Authorization": f"Bearer {cookie}"}).status_code == 401
        browser.delete("session", headers=own)
        assert browser.get("session", headers={"Cookie": f"oldgrowth={cookie}"}).status_code == 401
        token = browser.post("tokens", json=password).json()["token"]
        assert browser.get("session", headers={"Authorization": f"Bearer {token}"}).json()["name"] == "eve"
        assert "hunter2" not in browser.post("session", json={"password": "hunter2"}).text
        assert browser.post("session", content=iter([b" " * MAX_REQUEST_BYTES, b"{}"])).status_code == 413


def test_a_command_with_a_key_is_done_once_even_if_the_server_dies_before_it_keeps_the_answer(
    cli, server, serve, person
):
    eve = person(server, "eve")

    def say(words, key):
        return eve.post("commands", json={"command": f"say {words}"}, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(say, ["once"] * 4, ["a"] * 4))
    assert all(answer.json() == answers[0].json() for answer in answers)
    assert sorted(answer.headers["idempotent-replayed"] for answer in answers) == [
        "false",
        "true",
        "true",
        "true",
    ]
    assert say("another", "a").status_code == 409

    eve.post("commands", json={"command": "hunter2"}, headers={"Idempotency-Key": "a slip"})
    assert cli.sql("SELECT answer, line_hash FROM receipts ORDER BY created")[-1] == (None, None)
    cli.sql("UPDATE receipts SET created = now() - interval '2 days' WHERE answer IS NULL")

    say("never began", "b")
    server.stop(signal.SIGKILL)
    cli.sql("UPDATE receipts SET answer = NULL, line_hash = NULL")
    cli.sql("UPDATE receipts SET after = %s WHERE created = (SELECT max(created) FROM receipts)", cli.head())
    eve.base_url = f"{serve().url}/api/v1"
    assert cli.sql("SELECT count(*) FROM receipts") == [(2,)]
    assert say("another", "a").status_code == 409
    assert say("once", "a").json()["position"] == answers[0].json()["position"]
    assert say("never began", "b").headers["idempotent-replayed"] == "false"
    assert cli.column("command", "audit", "--actor", "eve", "--verb", "say") == [
        "say once",
        *["say never began"] * 2,
    ]
    cli.sql("ALTER TABLE receipts ADD CONSTRAINT keeps_nothing CHECK (answer IS NULL) NOT VALID")
    assert say("unkept", "c").json()["text"] == 'You say, "unkept"'
    assert say("unkept", "c").headers["idempotent-replayed"] == "true"
    cli.rows("redact", "--actor", "eve", "--apply")
    assert cli.sql("SELECT DISTINCT answer, line_hash FROM receipts") == [(None, None)]


def test_the_stream_is_live_resumes_with_no_gap_and_ends_with_the_role(cli, server, person):
    eve, carol = person(server, "eve", "auditor"), server.player("carol")

    def events(response):
        return (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))

    with eve.stream("GET", "events") as live:
        carol.ask("say one")
        first = next(events(live))
    carol.ask("say two")
    with eve.stream("GET", "events?after=0", headers={"Last-Event-ID": str(first["position"])}) as resumed:
        following = events(resumed)
        assert [first["command"], next(following)["command"]] == ["say one", "say two"]
        whole = eve.get("events?after=0&follow=false")
        assert [event["position"] for event in events(whole)] == list(range(1, cli.head() + 1))
        cli.rows("account", "revoke", "eve", "auditor")
        carol.ask("say three")
        assert list(following) == []


def test_an_undo_is_previewed_and_then_applied_in_its_admins_name(cli, server, person):
    eve = person(server, "eve", "admin")
    head, felling = cli.head(), {"actor": "bubba", "verb": "fell"}
    assert [each["result"] for each in eve.post("undo", json=felling).json()["results"]] == ["undone"]
    assert (cli.head(), eve.post("undo", json={"apply": True}).status_code) == (head, 400)
    assert eve.post("undo", json={**felling, "apply": True}).json()["applied"]
    assert got(eve, "state/oak")["kind"] == "tree"
    assert cli.column("actor", "audit", "--verb", "undo") == ["eve"]
    assert cli.last("replay")["diverged_at"] is None
    (operation,) = got(eve, "undos")["operations"]
    assert (operation, got(eve, "custody/oak")["holders"]) == (cli.last("undos"), cli.rows("custody", "oak"))
    both = {"actor": ["bubba", "alice"], "not_verb": "join"}
    assert got(eve, "counts", **both)["counts"] == [
        {"key": "bubba", "count": 2},
        {"key": "alice", "count": 1},
    ]
    assert [e["undone_by"] for e in got(eve, "audit", **both)["events"]] == [
        None,
        None,
        operation["operation"],
    ]
    assert eve.post("undo", json={"operation": operation["operation"], "apply": True}).json()["undone"] == 1
    assert "only in a session" in eve.post("commands", json={"command": "@ban 10.0.0.1"}).text


def test_health_and_metrics(cli, serve, person):
    server = serve("sandbox", "--tick-seconds", 0.01)
    bubba, eve = server.player("bubba"), person(server, "eve")
    with psycopg.connect(cli.url) as blocker:
        blocker.execute("LOCK events, credentials")
        bubba.send("say hi")
        eventually(lambda: httpx.get(f"{server.url}/healthz").status_code == 503)
        assert eve.post("commands", json={"command": "look"}).status_code == 503
    bubba.reply()
    assert httpx.get(f"{server.url}/healthz").json() == {"ok": True, "position": cli.head()}
    families = text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text)
    found = {
        sample.name.removeprefix("oldgrowth_"): sample.value for each in families for sample in each.samples
    }
    assert (found["players"], found["queue_depth"], found["events_total"]) == (1, 0, cli.head())
    assert min(found[f"{name}_seconds_count"] for name in ("tick", "tick_lag", "commit")) > 0
    assert 0 <= found["projection_lag_events"] <= cli.head()
    assert (server.stop(), server.complaints) == (0, "")


def test_schemathesis_finds_no_fault(server, person, tmp_path):
    eve = person(server, "eve", "admin")
    # The stream would never end, and real names take the routes past their first check.
    settings = '[parameters]\n"query.follow" = false\n"path.name" = "field"\n'
    (tmp_path / "schemathesis.toml").write_text(settings)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--phases", "fuzzing", "--max-examples", "15", "--seed", "1"]
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{server.url}/api/v1/openapi.json",
        *options,
    ]
    command += ["--header", f"Authorization: {eve.headers['Authorization']}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
