"""Choosing a job: the dispatcher's offer against the citizen's own wants. Nothing here changes anything."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from oldgrowth import Entity
from oldgrowth.systems.jobs.blackboard import postings
from oldgrowth.systems.jobs.catalogue import Job, jobs_of
from oldgrowth.systems.jobs.matching import best_resources, score_of
from oldgrowth.systems.jobs.mind import Mind

ANY_JOB = "*"


class Option(NamedTuple):
    job: Job
    utility: float
    scores: Sequence[float]  # one for each term
    things: Mapping[str, Sequence[Entity]]  # by tag
    is_posted: bool = False


# For `@think`: what became of each job that was looked at, an option or the reason for none.
Notes = dict[str, Option | str]


def choose(mind: Mind, notes: Notes, among: Sequence[Job] | None = None) -> Option | None:
    """The better of the dispatcher's offer and the citizen's personal jobs, however low its utility."""
    jobs = jobs_of(mind.citizen).values() if among is None else among
    personal = [_consider(mind, job, notes) for job in jobs if job.is_personal]
    return _best([*personal, offer(mind, [job for job in jobs if not job.is_personal], notes)])


def more_urgent(mind: Mind, job: Job, utility: float) -> Option | None:
    """A mandatory job that is more useful than the one in hand was when it was chosen, and than it is now.

    Without the second test, two jobs that rise with the same need would keep interrupting each other.
    """
    mandatory = [other for other in jobs_of(mind.citizen).values() if other.is_mandatory and other is not job]
    option = choose(mind, {}, [other for other in mandatory if _might_beat(mind, other, utility)])
    if option is None or option.utility <= utility:
        return None
    present = appraise(mind, job)
    return option if isinstance(present, str) or option.utility > present.utility else None


def _might_beat(mind: Mind, job: Job, utility: float) -> bool:
    if any(condition.unmet(mind) for condition in job.conditions):
        return False
    return fsum(term._ceiling(mind) for term in job.terms) > utility


def offer(mind: Mind, jobs: Sequence[Job], notes: Notes) -> Option | None:
    """The dispatcher's one job: the oldest posting that the citizen can do, or else its most useful."""
    whitelist = mind.citizen.jobs
    allowed = {job.name: job for job in jobs if is_listed(job, whitelist)}
    for name, _ in postings(mind.citizen) if allowed else ():
        if name in allowed and (option := _consider(mind, allowed.pop(name), notes)):
            return option._replace(is_posted=True)
    return _best([_consider(mind, job, notes) for job in allowed.values() if not job.needs_posting])


def is_listed(job: Job, whitelist: Sequence[str]) -> bool:
    return ANY_JOB in whitelist or job.name in whitelist


def _best(options: Sequence[Option | None]) -> Option | None:
    return max(filter(None, options), key=lambda option: option.utility, default=None)


def _consider(mind: Mind, job: Job, notes: Notes) -> Option | None:
    verdict = notes[job.name] = appraise(mind, job)
    return None if isinstance(verdict, str) else verdict


def appraise(mind: Mind, job: Job) -> Option | str:
    """The job with its best resources, or why it is invalid."""
    if job.name in mind._avoided:
        what = "was done, or went wrong," if job.cooldown_ticks else "went wrong (see audit)"
        return f"it {what} too lately; not before tick {mind.citizen.avoids[job.name]}"
    for condition in job.conditions:
        if reason := condition.unmet(mind):
            return reason
    things = best_resources(mind, job)
    if isinstance(things, str):
        return things
    first = {tag: each[0] for tag, each in things.items()}
    scores, utility = [score_of(mind, term, first) for term in job.terms], 0.0
    for score in scores:  # not sum(), which rounds differently from one Python to the next
        utility += score
    return Option(job, round(utility, 6), scores, things)
