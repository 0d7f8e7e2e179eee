"""A world's jobs, as they are once read."""

from collections.abc import Mapping
from dataclasses import dataclass

from oldgrowth import Entity, Refusal
from oldgrowth.engine.operations import rules_of
from oldgrowth.language.english import suggestion
from oldgrowth.systems.jobs.elements import JOBS, Requirement, Resource, Step, Term
from oldgrowth.systems.jobs.reporting import Event


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    display_name: str
    is_mandatory: bool
    is_personal: bool
    needs_posting: bool
    cooldown_ticks: int
    conditions: tuple[Requirement, ...]
    resources: tuple[Resource, ...]
    terms: tuple[Term, ...]
    steps: tuple[Step, ...]
    event: Event | None
    quoted: frozenset[str]  # the tags that its prose names
    alarms: frozenset[str]  # the causes that it answers
    shape: (
        int  # changes with its requirements and steps, so that no job goes on under steps that it never had
    )


def jobs_of(entity: Entity) -> Mapping[str, Job]:
    """In the order of their files and lines."""
    jobs: Mapping[str, Job] = rules_of(entity).data.get(JOBS, {})
    return jobs


def folded(name: str) -> str:
    """Names of jobs differ by more than letter case, spaces, dashes and underscores."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def job_called(entity: Entity, name: str) -> Job | None:
    jobs, wanted = jobs_of(entity).values(), folded(name)
    return next((j for j in jobs if folded(j.name) == wanted), None) or next(
        (j for j in jobs if folded(j.display_name) == wanted), None
    )


def job_named(entity: Entity, name: str) -> Job:
    if job := job_called(entity, name):
        return job
    raise Refusal("There is no job '{name}'.{hint}", name=name, hint=suggestion(name, jobs_of(entity)))
