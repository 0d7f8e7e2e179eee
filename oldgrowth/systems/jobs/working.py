"""Starting a job, going through its steps, and finishing it or giving it up.

Each piece of work is an intention. If one is refused or crashes, the rest do nothing and the job is given up.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from oldgrowth import Act, Entity, StateError, hours
from oldgrowth.engine.intentions import Task
from oldgrowth.engine.operations import restart_timer, set_argument, tick_of, timers_of
from oldgrowth.engine.series import queue, queue_series
from oldgrowth.entities.index import Index
from oldgrowth.limits import MAX_AVOIDED, MAX_VERB_STEPS_PER_TICK, PONDER_TICKS
from oldgrowth.systems.jobs import blackboard, claims
from oldgrowth.systems.jobs.catalogue import Job
from oldgrowth.systems.jobs.choosing import Option, appraise
from oldgrowth.systems.jobs.mind import Mind
from oldgrowth.systems.jobs.unreachable import LESSON_TICKS, lesson_from
from oldgrowth.systems.jobs.work import Work

PONDER = "ponder"  # a citizen's one timer
_AVOID_TICKS = hours(4)
_PAUSE_TICKS = 5


def wake(citizen: Entity, ticks: int) -> None:
    """Moves the citizen's timer so that one of its turns falls so many ticks from now."""
    due = tick_of(citizen) + (ticks - 1) % PONDER_TICKS + 1
    for timer in timers_of(citizen):
        if timer.name == PONDER and (
            timer.due == due or (citizen.job and timer.due < due and (due - timer.due) % PONDER_TICKS == 0)
        ):
            return
    restart_timer(citizen, PONDER, due, PONDER_TICKS)


def start(act: Act, option: Option) -> None:
    """Queues a change to this job from whatever the citizen is doing."""
    work = Work(act.actor, option.job)
    _attempt(act, work, "begin", partial(_begin, work, option))


def resume(act: Act, job: Job) -> None:
    work = Work(citizen := act.actor, job)
    work._step, work.phase = citizen.progress[:2]
    work._tags, work._plan = citizen.tags, citizen.plan
    _attempt(act, work, "work", partial(_go_on, work, 0))


def stop(act: Act) -> None:
    """Queues giving up the job, if there is one, and a short pause."""
    queue(act, Task(act.actor, "give_up", partial(_give_up, blame="")))


def abandon(citizen: Entity) -> None:
    """The citizen keeps all that it carries. A job that was posted goes back on the blackboard."""
    if "poster" in citizen.plan:
        blackboard.put_back(citizen, citizen.job, citizen.plan["poster"])
    _clear(citizen)


def _clear(citizen: Entity) -> None:
    claims.release(citizen)
    citizen.job, citizen.tags, citizen.plan, citizen.progress = "", {}, {}, ()


def _attempt(act: Act, work: Work, verb: str, run: Callable[[Act], None]) -> None:
    """Queues the verbs that a step has asked for, and then `run`."""
    citizen, actions, work._actions = act.actor, work._actions, ()
    give_up = Task(citizen, "give_up", lambda act: _give_up(act, work._blame, work._unreached))
    queue_series(act, [*actions, Task(citizen, verb, run)], give_up, work)


def _begin(work: Work, option: Option, act: Act) -> None:
    citizen, job = work.citizen, option.job
    set_argument(act, "job", job.name)
    bound = _still_to_be_had(citizen, option)
    if citizen.job:
        abandon(citizen)
    if bound is None or (option.is_posted and not blackboard.is_posted(citizen, job.name)):
        return wake(citizen, 1)  # others got there first
    poster = blackboard.take_down(citizen, job.name) if option.is_posted else None
    citizen.job = job.name
    if citizen.alarm:
        citizen.alarm = ()
    work._plan = {"shape": job.shape, "utility": option.utility} | ({"poster": poster} if poster else {})
    for resource in job.resources:
        work._bind(resource.tag, bound[resource.tag])
        claims.claim(citizen, bound[resource.tag] if resource.claims else ())
    work._save()
    _go_on(work, 0, act)


def _still_to_be_had(citizen: Entity, option: Option) -> Mapping[str, Sequence[Entity]] | None:
    """What it chose; or the next best, if another who chose in the same tick has claimed some of that."""
    index = Index(citizen)
    for resource in option.job.resources:
        for thing in option.things[resource.tag]:
            if not thing.exists or (resource.claims and claims.is_taken(index, thing.number, citizen.name)):
                again = appraise(Mind(citizen), option.job)
                return None if isinstance(again, str) else again.things
    return option.things


def _go_on(work: Work, ticks: int, act: Act) -> None:
    """Takes steps until one has to wait, for time to pass or for a verb to be done."""
    citizen, job = work.citizen, work._job
    work.act, work._blame = act, job.name
    while not ticks:
        if work._step == len(job.steps):
            return _finish(work)
        step = job.steps[work._step]
        ticks = step.advance(work) or 0
        if type(ticks) is not int or ticks < 0:
            raise StateError(f"<{step.element_name}> must wait a whole number of ticks, not {ticks!r}")
        if not citizen.exists:
            return
        work._step, work.phase = (work._step, work.phase + 1) if ticks else (work._step + 1, 0)
        if work._actions:
            work._verb_steps += 1
            ticks = ticks or int(work._verb_steps >= MAX_VERB_STEPS_PER_TICK)
            return _attempt(act, work, "work", partial(_go_on, work, ticks))
    work._save()
    citizen.progress = work._step, work.phase, act.tick, act.tick + ticks
    wake(citizen, 1 if citizen.alarm else ticks)


def _finish(work: Work) -> None:
    citizen, job = work.citizen, work._job
    if job.event is not None:
        job.event.report(work.act, job.name, citizen.label, work._labels)
    _clear(citizen)
    if job.cooldown_ticks:
        _avoid(work.act, job.name, job.cooldown_ticks)
    wake(citizen, 1)


def _avoid(act: Act, name: str, ticks: int) -> None:
    avoids = {**act.actor.avoids, name: act.tick + ticks}
    lasting = sorted((until, name) for name, until in avoids.items() if until > act.tick)
    act.actor.avoids = {name: until for until, name in lasting[-MAX_AVOIDED:]}


def _give_up(act: Act, blame: str, unreached: Entity | None = None) -> None:
    citizen = act.actor
    if citizen.job:
        set_argument(act, "job", citizen.job)
    abandon(citizen)
    citizen.alarm = ()
    if blame:
        _avoid(act, blame, _AVOID_TICKS)
    if unreached is not None and (lesson := lesson_from(citizen, unreached)):
        _avoid(act, lesson, LESSON_TICKS)
    wake(citizen, _PAUSE_TICKS)
