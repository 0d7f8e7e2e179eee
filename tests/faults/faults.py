"""The faults. Each strikes while players type, makes sure that it has struck, and leaves a server running.

The seed fixes the faults, their order and their variants. It cannot fix how processes interleave.
"""

import json
import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from migrations import REVISIONS
from tests.faults import next_release
from tests.faults.ledger import Broken, Event
from tests.faults.players import TelnetPlayer
from tests.faults.rig import TICK_S
from tests.support import eventually

FAULTS = {}
_RECEIPT = b'"$receipt"'  # in an event that came by the API
_PAUSED, _RESUMED = "the world is paused", "Postgres is back, and"
_LONGER_THAN_A_STANDBY_WAITS_S = (3.2, 4.5)
# A sequence counts them, since it is not rolled back.
_REFUSE_ROWS = """
    CREATE SEQUENCE refusals;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM nextval('refusals');
        RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
    END $$;
    CREATE TRIGGER disk_is_full BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION refuse()"""


def fault(function):
    FAULTS[function.__name__] = function
    return function


def strike(rig, name):
    rig.play()
    FAULTS[name](rig)
    rig.check()


def _replace_server(rig):
    if rig.dice.random() < 0.6:
        rig.kill_server()
        rig.fail_over()
    else:
        rig.standby.kill()
        rig.kill_server()
        rig.start()


def _kill_at(rig, trap):
    """Whether the caught message then arrives is left to chance."""
    trap.wait()
    rig.server.popen.send_signal(signal.SIGSTOP)
    trap.release(deliver=rig.dice.random() < 0.5, cut=True)
    _replace_server(rig)


def _is_committed(rig, trap):
    """Whether the log has the rows that the trap caught."""
    return rig.sql("SELECT EXISTS (SELECT FROM events WHERE position(hash IN %s) > 0)", trap.message) == [
        (True,)
    ]


@contextmanager
def _reconnecting(rig):
    """The writer must lose Postgres in the block, and then come back by itself. It gives a wait for the loss."""

    def logs(text):
        eventually(lambda: rig.server.output.count(text) > before.count(text))

    before = rig.server.output
    yield lambda: logs(_PAUSED)
    logs(_PAUSED)
    logs(_RESUMED)


def _all_are_told(rig, notice):
    eventually(lambda: all(player.notice == notice for player in rig.sessions))


def _endure(rig, outage, at_least_s=0):
    """The outage lasts until every player has been told of it, and each must then be told of its end."""
    for player in rig.sessions:
        player.notice = None
    with outage:
        until = time.monotonic() + at_least_s
        _all_are_told(rig, "holds still")
        time.sleep(max(0, until - time.monotonic()))
    _all_are_told(rig, "moves again")


def _edit_rules(rig):
    name = f"stone{rig.dice.getrandbits(40)}"
    with (rig.world / "world.py").open("a") as file:
        file.write(f'world.thing("boulder", "{name}", at="garden")\n')
    return name


def _reload(rig, command, name):
    """Notes what the command reported, if the server lived to answer it."""
    if command.ended() == 0:
        rig.ledger.reloads.add(name)
    return command.ended()


@fault
def kill(rig):
    """While the players type as fast as they are answered."""
    enough = len(rig.ledger.acknowledged) + rig.dice.randint(300, 900)
    for player in rig.sessions:
        player.haste = sys.maxsize
    eventually(lambda: len(rig.ledger.acknowledged) >= enough)
    _replace_server(rig)


def _catch_api_deed(rig):
    """Holds up the batch that has the API player's deed."""
    trap = rig.proxy.trap_batch(_RECEIPT)
    trap.wait()
    deed = rig.api_player.awaited
    rig.rouse()
    time.sleep(0.3)  # for any answer that should have waited to go out
    return trap, deed


@fault
def kill_before_commit(rig):
    trap, deed = _catch_api_deed(rig)
    rig.server.popen.send_signal(signal.SIGSTOP)
    trap.release(deliver=False, cut=True)
    _replace_server(rig)
    rig.play()
    assert not _is_committed(rig, trap), "a batch that was withheld is in the log"
    assert deed not in rig.api_player.recovered


@fault
def kill_after_commit(rig):
    trap, deed = _catch_api_deed(rig)
    answer = trap.catch_answer()
    assert _is_committed(rig, trap), "a batch that was delivered is not in the log"
    rig.server.popen.send_signal(signal.SIGSTOP)
    answer.release(deliver=False, cut=True)
    _replace_server(rig)
    rig.play()
    assert deed in rig.api_player.recovered


@fault
def kill_in_checkpoint(rig):
    name = _edit_rules(rig)  # new rules force a checkpoint
    trap, command = rig.proxy.trap(b"auto-"), rig.command("reload")
    _kill_at(rig, trap)
    _reload(rig, command, name)


@fault
def kill_in_reload(rig):
    name = _edit_rules(rig)
    set_trap = rig.dice.choice([rig.proxy.trap, rig.proxy.trap_batch])
    trap, command = set_trap(name.encode()), rig.command("reload")
    _kill_at(rig, trap)
    assert _reload(rig, command, name) == 2, command.output
    assert _reload(rig, rig.command("reload"), name) == 0


@fault
def kill_in_undo(rig):
    sown = eventually(lambda: _standing(rig.events()))
    undo = ["undo", "--verb", "sow", "--until", max(sown), "--apply", "--json"]
    trap, first = rig.proxy.trap_batch(b'"undo"'), rig.command(*undo)
    _kill_at(rig, trap)
    assert first.ended() == 2, first.output
    second = rig.command(*undo)
    assert second.ended() == 0, second.output
    for line in (first.output + second.output).splitlines():
        if line.startswith("{") and (row := json.loads(line))["result"] == "undone":
            rig.ledger.undone.add(row["position"])
    assert not sown & _standing(rig.events())


def _standing(events):
    sown = {event.position for event in events if event.verb == "sow"}
    return sown - {event.cause for event in events if event.verb == "undo" and event.outcome == "done"}


@fault
def kill_in_migration(rig):
    """The next release is killed while it migrates the played database, and then has another try."""

    def schema():
        return rig.sql("SELECT version_num, to_regclass('events_aside') FROM alembic_version")

    rig.kill_all()
    program = [sys.executable, next_release.__file__, rig.folder / "migrations"]
    statement = rig.dice.choice(
        [b"ENABLE TRIGGER", b"INSERT INTO events", b"DROP TABLE", b"UPDATE alembic_version"]
    )
    trap, server = rig.proxy.trap(statement), rig.serve(program=program)
    trap.wait()
    server.kill()
    trap.release(deliver=rig.dice.random() < 0.5, cut=False)
    events = rig.events()
    assert schema() == [(REVISIONS[-1], None)]
    again = rig.command("checkpoints", program=program)
    assert again.ended() == 0, again.output
    assert (schema(), rig.events()) == ([(next_release.REVISION, None)], events)
    rig.sql("UPDATE alembic_version SET version_num = %s", REVISIONS[-1])
    rig.start()


@fault
def cut_before_commit(rig):
    with _reconnecting(rig):
        trap = rig.proxy.trap_batch(b'"mark"')
        trap.wait()
        again = rig.proxy.trap_batch()
        trap.release(deliver=False, cut=True)
        again.wait()
        assert not _is_committed(rig, trap), "a batch that was withheld is in the log"
        again.release(deliver=True, cut=False)
    assert _is_committed(rig, trap), "a batch that was delivered is not in the log"


@fault
def cut_after_commit(rig):
    with _reconnecting(rig):
        trap = rig.proxy.trap_batch(b'"mark"')
        trap.wait()
        answer = trap.catch_answer()
        assert _is_committed(rig, trap), "a batch that was delivered is not in the log"
        answer.release(deliver=False, cut=True)


@fault
def crash_postgres(rig):
    """It is started again at once."""
    with _reconnecting(rig):
        rig.postgres.crash()
        time.sleep(rig.dice.choice([0, 0, 1]))
        rig.postgres.start()


@fault
def lose_postgres(rig):
    with _reconnecting(rig):
        _endure(rig, rig.postgres.crashed(), rig.dice.uniform(*_LONGER_THAN_A_STANDBY_WAITS_S))


@fault
def stall_postgres(rig):
    _endure(rig, rig.postgres.frozen(), rig.dice.uniform(*_LONGER_THAN_A_STANDBY_WAITS_S))


@fault
def fill_wal_disk(rig):
    with _reconnecting(rig) as wait_for_loss, rig.postgres.out_of_space():
        wait_for_loss()
        time.sleep(rig.dice.random() * 2)


@fault
def fill_table_disk(rig):
    """Postgres stays up and takes the writer back each time, only to refuse its rows again."""

    @contextmanager
    def refusing():
        rig.sql(_REFUSE_ROWS)
        yield
        assert rig.sql("SELECT last_value > 1 FROM refusals") == [(True,)], "the batch was not tried again"
        rig.sql("DROP FUNCTION refuse CASCADE; DROP SEQUENCE refusals")

    with _reconnecting(rig):
        _endure(rig, refusing())
    rig.server.says(f"{_PAUSED}.*No space left on device")


@fault
def damage_checkpoint(rig):
    rig.kill_all()
    newest = "SELECT chunks[1 + %s %% cardinality(chunks)] FROM checkpoints ORDER BY position DESC LIMIT 1"
    harm = rig.dice.choice(
        [
            "UPDATE checkpoint_chunks SET data = set_byte(data, length(data) / 2, get_byte(data, length(data) / 2) # 85)",
            "UPDATE checkpoint_chunks SET data = substring(data FOR length(data) / 2)",
            "DELETE FROM checkpoint_chunks",
        ]
    )
    rig.sql(f"{harm} WHERE hash = ({newest})", rig.dice.randrange(100))
    assert "checkpoint" in rig.faults_in_store()[0].what
    rig.start()
    rig.server.says("skipping the damaged checkpoint")
    assert rig.command("rebuild", "checkpoints").ended() == 0


@fault
def freeze(rig):
    """Half the time it is in the middle of a COPY, with the timeline's row locked."""
    old, its_players = rig.server, rig.sessions
    late = rig.log_in("late")
    if rig.dice.random() < 0.5:
        trap = rig.proxy.trap_batch()
        trap.wait()
        old.popen.send_signal(signal.SIGSTOP)
        rig.fail_over()
        trap.release(deliver=True, cut=False)
    else:
        old.popen.send_signal(signal.SIGSTOP)
        rig.fail_over()
    rig.play()
    with late.socket:
        late.send("mark 0")  # the ledger knows of no such deed, and so will object if it is applied
        old.popen.send_signal(signal.SIGCONT)
        with suppress(ConnectionError):
            late.read_until(b"[done 0]")
            raise Broken("a server that had been replaced acknowledged a command")
    assert old.ended() == 2, old.output
    old.says("taken over")
    eventually(lambda: not any(player.is_alive() for player in its_players))


@fault
def jump_clock(rig):
    """Forward, far back, and a little back, in any order."""
    far_s = [3_600, 86_400 * 400]
    with (client := rig.log_in("timekeeper")).socket:
        for jump_s in rig.dice.sample([rig.dice.choice(far_s), -rig.dice.choice(far_s), -5], 3):
            _jump(rig, client, jump_s)


def _jump(rig, client, jump_s):
    def newest():
        return Event.read(*rig.sql("SELECT body, words FROM events ORDER BY position DESC LIMIT 1")[0])

    before, began = newest(), time.monotonic()
    rig.shift_clock(jump_s)
    asked_at = time.time()
    client.send("clock")
    client.read_until(b"[clock ")
    its_time = float(client.read_until(b"]")[:-1])
    assert asked_at <= its_time - rig.shift_s <= time.time(), "the clock did not jump"
    rig.play()
    shifted = newest()
    after = eventually(lambda: (last := newest()).tick > shifted.tick + 10 and last)
    assert after.tick - before.tick < (time.monotonic() - began + 2) / TICK_S, "the world's time leapt"
    assert after.time_us / 1e6 > its_time, "events' times are behind the clock"


def _fail(rig, verb):
    def failures():
        return sum(event.verb == verb and event.outcome == "error" for event in rig.events())

    before, client = failures(), rig.log_in("clumsy")
    with client.socket:
        client.send(verb)
        client.read_until(b"Something went wrong, and nothing was changed")
    assert failures() == before + 1


@fault
def rule_raises(rig):
    _fail(rig, "fumble")


@fault
def rule_never_returns(rig):
    _fail(rig, "spin")


@contextmanager
def _crowd(rig, count):
    """They all come in at once, as after a restart."""
    with ThreadPoolExecutor(count) as pool:
        clients = list(pool.map(rig.log_in, [f"crowd{index}" for index in range(count)]))
    try:
        yield clients
    finally:
        for client in clients:
            client.socket.close()


@fault
def kill_in_crowd(rig):
    """What a crowd overhears is gathered before it is sent, and none of it may be ahead of the log."""
    with _crowd(rig, 30) as clients:
        crowd = [TelnetPlayer(client, rig.ledger, random.Random(rig.dice.random())) for client in clients]
        eventually(lambda: all(player.answers >= 5 for player in crowd))
        _kill_at(rig, rig.proxy.trap_batch(b'"mark"'))
        eventually(lambda: not any(player.is_alive() for player in crowd))


@fault
def overload(rig):
    """For longer than a standby waits, there is far more to do than time. Nobody may be told that Postgres is away."""
    for player in rig.sessions:
        player.notice = None
    complaints = rig.server.output.count(_PAUSED)
    with _crowd(rig, 28) as clients:
        for client in clients:
            client.send("toil\r\n" * 3 + "peek 0")
        first = rig.events()[-1].tick
        rig.play()
        assert rig.events()[-1].tick > first, "time stood still"
        assert all(b"very busy" in client.read_until(b"[done 0]") for client in clients)
    assert (
        not any(player.notice for player in rig.sessions) and rig.server.output.count(_PAUSED) == complaints
    )
