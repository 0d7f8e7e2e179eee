"""The faults. Each strikes while players type, makes sure that it has struck, and leaves a server running.

The seed fixes the faults, their order and their variants. It cannot fix how processes interleave.
"""

import json
import signal
import time

from tests.faults.rig import TICK_S
from tests.support import eventually

FAULTS = {}
_ROWS = b"PGCOPY"  # the message with a batch's rows, after which Postgres commits unasked
_PAUSED = "the world is paused"


def fault(function):
    FAULTS[function.__name__] = function
    return function


def strike(rig, name):
    rig.play()
    FAULTS[name](rig)
    rig.check()


def _replace_server(rig):
    if rig.dice.random() < 0.6:
        rig.server.kill()
        rig.fail_over()
    else:
        rig.standby.kill()
        rig.server.kill()
        rig.start()


def _kill_at(rig, trap):
    """Whether the caught message then arrives is left to chance."""
    trap.wait()
    rig.server.popen.send_signal(signal.SIGSTOP)
    trap.release(deliver=rig.dice.random() < 0.5, cut=True)
    _replace_server(rig)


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
    time.sleep(rig.dice.random() / 4)
    _replace_server(rig)


@fault
def kill_in_commit(rig):
    trap = rig.proxy.trap(_ROWS, b'"mark"')
    trap.wait()
    time.sleep(0.3)  # for any answer that should have waited to go out
    _kill_at(rig, trap)


@fault
def kill_in_checkpoint(rig):
    name = _edit_rules(rig)  # new rules force a checkpoint
    trap, command = rig.proxy.trap(b"auto-"), rig.command("reload")
    _kill_at(rig, trap)
    _reload(rig, command, name)


@fault
def kill_in_reload(rig):
    name = _edit_rules(rig)
    trap, command = rig.proxy.trap(*rig.dice.choice([[], [_ROWS]]), name.encode()), rig.command("reload")
    _kill_at(rig, trap)
    assert _reload(rig, command, name) == 2, command.output
    assert _reload(rig, rig.command("reload"), name) == 0


@fault
def kill_in_undo(rig):
    sown = eventually(lambda: _standing(rig.events()))
    undo = ["undo", "--verb", "sow", "--until", max(sown), "--apply", "--json"]
    trap, first = rig.proxy.trap(_ROWS, b'"undo"'), rig.command(*undo)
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
    rig.new_database()
    statement = rig.dice.choice(
        [b"TABLE timelines", b"TABLE events", b"TABLE checkpoints", b"INTO alembic_version"]
    )
    trap, server = rig.proxy.trap(statement), rig.serve(rig.world)
    trap.wait()
    server.kill()
    trap.release(deliver=rig.dice.random() < 0.5, cut=False)
    rig.start(rig.world)


def _cut(rig, deliver):
    pauses, trap = rig.server.output.count(_PAUSED), rig.proxy.trap(_ROWS, b'"mark"')
    trap.wait()
    trap.release(deliver=deliver, cut=True)
    eventually(lambda: rig.server.output.count(_PAUSED) > pauses)


@fault
def cut_before_commit(rig):
    _cut(rig, deliver=False)


@fault
def cut_after_commit(rig):
    _cut(rig, deliver=True)


@fault
def crash_postgres(rig):
    rig.postgres.crash()
    time.sleep(rig.dice.choice([0, 0, 1, 4]))
    rig.postgres.start()


@fault
def stall_postgres(rig):
    with rig.postgres.frozen():
        time.sleep(rig.dice.uniform(3.2, 4.5))  # longer than a standby waits


@fault
def fill_disk(rig):
    pauses = rig.server.output.count(_PAUSED)
    with rig.postgres.out_of_space():
        eventually(lambda: rig.server.output.count(_PAUSED) > pauses)
        time.sleep(rig.dice.random() * 2)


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
    old, its_players = rig.server, rig.players
    if rig.dice.random() < 0.5:
        trap = rig.proxy.trap(_ROWS)
        trap.wait()
        old.popen.send_signal(signal.SIGSTOP)
        rig.fail_over()
        trap.release(deliver=True, cut=False)
    else:
        old.popen.send_signal(signal.SIGSTOP)
        rig.fail_over()
    rig.play()
    old.popen.send_signal(signal.SIGCONT)
    assert old.ended() == 2, old.output
    old.says("taken over")
    eventually(lambda: not any(player.is_alive() for player in its_players))


@fault
def jump_clock(rig):
    before, began = rig.events()[-1], time.monotonic()
    shift_s = rig.dice.choice([-86_400 * 400, -3_600, -5, 3_600, 86_400 * 400])
    rig.shift_clock(shift_s)
    rig.play()
    shifted = rig.events()[-1]
    after = eventually(lambda: (last := rig.events()[-1]).tick > shifted.tick + 10 and last)
    assert after.tick - before.tick < (time.monotonic() - began + 2) / TICK_S, "the world's time leapt"
    assert shift_s < 0 or after.time_us / 1e6 > time.time() + shift_s - 60, "the clock did not jump"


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
