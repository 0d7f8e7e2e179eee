"""The citizen: its state, when it thinks, and what interrupts it."""

import re
from collections.abc import Mapping
from typing import Any

from oldgrowth import Act, Entity, Harm, Living, Notification, Refusal, System
from oldgrowth.engine.operations import changes_to, timers_of
from oldgrowth.limits import PONDER_TICKS
from oldgrowth.state.journal import check_key
from oldgrowth.systems.jobs import working
from oldgrowth.systems.jobs.blackboard import postings
from oldgrowth.systems.jobs.catalogue import Job, job_called, job_named, jobs_of
from oldgrowth.systems.jobs.choosing import ANY_JOB, choose, more_urgent
from oldgrowth.systems.jobs.mind import Mind
from oldgrowth.systems.jobs.needs import DIRE, change_need, need_of

system = System("citizens")
_OWN_KEYS = ("job", "tags", "plan", "progress", "alarm", "avoids")
_LOOKS = {"hunger": "famished", "thirst": "parched", "fatigue": "worn out"}
_SHOWS_AT = 85


@system.trait
class Citizen(Living):
    """Chooses jobs, and does them. `needs` gives the points by which each need grows in a day."""

    proper: bool = True
    jobs: tuple[str, ...] = (ANY_JOB,)
    personality: Any = None  # words, or words with their strengths
    needs: Mapping[str, float] = {"hunger": 60, "thirst": 40, "fatigue": 80}
    patience_ticks: int = PONDER_TICKS  # between looks round for work, or for something more urgent
    hunger: int = 0
    thirst: int = 0
    fatigue: int = 0
    # The job in hand
    job: str = ""
    tags: Mapping[str, tuple[str, ...]] = {}
    plan: Mapping[str, Any] = {}
    progress: tuple[int, ...] = ()  # the step, its phase, and the ticks at which its wait began and will end
    alarm: tuple[str, ...] = ()  # the cause, and who was behind it
    avoids: Mapping[str, int] = {}  # jobs and things, each until a tick

    def gained(self, act: Act, entity: Entity) -> None:
        for name in entity.needs:
            setattr(entity, f"{name}_tick", act.tick)
        working.wake(entity, 1)

    def lost(self, act: Act, entity: Entity) -> None:
        if entity.get("job"):
            working.abandon(entity)

    def settle(self, act: Act, entity: Entity) -> None:
        for name in entity.needs:
            change_need(entity, name, 0)
        if not entity.job:
            working.wake(entity, 1)

    def check(self, entity: Entity) -> None:
        edited = changes_to(entity)
        for change in edited:
            for key in change.after["state"] if change.key == "$entity" else [change.key]:
                if key in _OWN_KEYS and entity.get(key):
                    raise Refusal("{key} is for the citizen to decide; try @post, or set its jobs.", key=key)
        if type(entity.patience_ticks) is not int or entity.patience_ticks < PONDER_TICKS:
            raise Refusal("patience_ticks is a whole number, {least} or more.", least=PONDER_TICKS)
        _check_personality(entity.personality)
        for name, rate in entity.needs.items():
            if not all(
                map(_is_number, (rate, entity.get(check_key(name), 0), entity.get(f"{name}_tick", 0)))
            ):
                raise Refusal(
                    "needs gives each need a rate a day, as in needs={example}.", example='{"hunger": 60}'
                )
            if not 0 <= entity.get(name, 0) <= DIRE:
                raise Refusal("{name} runs from 0 to {most}.", name=name, most=DIRE)
        if any(change.key in ("jobs", "$entity") for change in edited):
            entity.jobs = _whitelist(entity)

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.nature in entity.needs:
            change_need(entity, harm.nature, harm.amount)
        elif harm.amount > 0:
            alarm(entity, harm.nature, act.actor)

    def describe(self, entity: Entity) -> str | None:
        job = current_job(entity)
        looks = [word for name, word in _LOOKS.items() if need_of(entity, name) >= _SHOWS_AT]
        doing = f"Just now: {job.display_name}." if job else "Just now: nothing much."
        return f"{doing} {entity.label} looks {' and '.join(looks)}." if looks else doing


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 1 << 53  # type: ignore[arg-type]


def _check_personality(given: object) -> None:
    if isinstance(given, Mapping):
        is_sound = all(map(_is_number, given.values()))
    else:
        is_sound = isinstance(given, str | None) or (
            isinstance(given, tuple) and all(isinstance(word, str) for word in given)
        )
    if not is_sound:
        raise Refusal("personality is some words, or words with strengths: {example}.", example='{"lazy": 2}')


def _whitelist(citizen: Entity) -> list[str]:
    """Bare words come one at a time, so each run of them that spells a job is put together again."""
    if not all(isinstance(word, str) for word in citizen.jobs):
        raise Refusal("jobs is a list of the names of jobs.")
    words, names = list(citizen.jobs), []
    while words:
        runs = ((end, re.sub(r",$", "", " ".join(words[:end]))) for end in range(min(len(words), 12), 0, -1))
        end, name = next((run for run in runs if run[1] == ANY_JOB or job_called(citizen, run[1])), (0, ""))
        names.append(name if name == ANY_JOB else job_named(citizen, name or " ".join(words)).name)
        del words[:end]
    return list(dict.fromkeys(names))


def current_job(citizen: Entity) -> Job | None:
    """None also if the rules have since dropped it, or changed its steps."""
    job = jobs_of(citizen).get(citizen.job)
    return job if job is not None and job.shape == citizen.plan.get("shape") else None


def doing(citizen: Entity) -> str:
    """The `display_name` of the job in hand, or nothing."""
    job = current_job(citizen)
    return job.display_name if job else ""


def is_asleep(citizen: Entity) -> bool:
    job, progress = current_job(citizen), citizen.progress
    return bool(
        job and progress and [step.element_name for step in job.steps[progress[0] :][:1]] == ["sleep"]
    )


def alarm(citizen: Entity, cause: str, culprit: Entity) -> None:
    """Makes it drop everything at the next tick, unless what it is doing is the answer to this very cause."""
    job = current_job(citizen)
    if job is None or cause not in job.alarms:
        citizen.alarm = cause, culprit.name if culprit.exists else citizen.name
        working.wake(citizen, 1)


def take_fright(act: Act, citizen: Entity, notification: Notification) -> None:
    alarm(citizen, notification.verb, notification.roles["actor"])


@system.decides(PONDER_TICKS, Citizen)
def ponder(act: Act, citizen: Entity) -> None:
    tick, progress = act.tick, citizen.get("progress")
    if alarmed := citizen.get("alarm"):
        option = choose(Mind(citizen), {})
        is_answer = option is not None and (option.job.is_mandatory or alarmed[0] in option.job.alarms)
        return working.start(act, option) if option and is_answer else working.stop(act)
    if not citizen.get("job"):
        is_looking = _is_new_spell(citizen, tick - PONDER_TICKS, tick) or _was_just_woken(citizen, tick)
        if (is_looking or postings(citizen)) and (option := choose(Mind(citizen), {})):
            working.start(act, option)
        return
    job = current_job(citizen)
    if job is None or not progress or tick > progress[3]:
        return working.stop(act)  # its rules have changed, or its history has: by an undo, or a fork
    _, _, began, until = progress
    is_looking = _is_new_spell(citizen, max(began, tick - PONDER_TICKS), tick)
    if is_looking and (urgent := more_urgent(Mind(citizen), job, citizen.plan["utility"])):
        working.start(act, urgent)
    elif tick == until:
        working.resume(act, job)


def _is_new_spell(citizen: Entity, last_turn: int, tick: int) -> bool:
    """Time is cut into spells as long as its patience, and it looks round on its first turn in each."""
    patience: int = citizen.get("patience_ticks")
    return tick // patience != last_turn // patience


def _was_just_woken(citizen: Entity, tick: int) -> bool:
    return any(timer.due == tick for timer in timers_of(citizen))
