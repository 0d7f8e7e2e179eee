"""`@think`: a citizen's reasons, as it would find them now."""

from collections.abc import Iterator
from math import inf

from oldgrowth import Act, Entity, Refusal, System
from oldgrowth.builtin.builder_commands import builder_command, entity_named
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.english import listed
from oldgrowth.systems.jobs.catalogue import Job, jobs_of
from oldgrowth.systems.jobs.choosing import Notes, Option, appraise, choose, is_listed, offer
from oldgrowth.systems.jobs.citizens import Citizen, current_job
from oldgrowth.systems.jobs.elements import Term
from oldgrowth.systems.jobs.mind import Mind

system = System("thinking")
_DETAILS = ("name", "tag", "and_", "key", "personality")


@builder_command(system, "@think NAME")
def think(act: Act, arguments: Arguments) -> None:
    """Show each job that a citizen would consider now, with its scores or why it is invalid."""
    citizen = entity_named(act, arguments.phrase())
    arguments.end()
    if not citizen.has(Citizen):
        raise Refusal("{name} is not a citizen.", name=citizen.name)
    act.tell("{thoughts}", thoughts="\n".join(_thoughts(Mind(citizen))))


def _thoughts(mind: Mind) -> Iterator[str]:
    citizen, notes = mind.citizen, Notes()
    jobs = jobs_of(citizen).values()
    chosen, offered = choose(mind, notes), offer(mind, [job for job in jobs if not job.is_personal], {})
    needs = ", ".join(f"{name} {mind.need(name)}" for name in citizen.needs) or "no needs"
    yield f"{citizen.label} ({needs}) {_doing(citizen)}."
    verdicts = [(job, notes.get(job.name) or _passed_over(mind, job)) for job in jobs]
    for job, verdict in sorted(
        verdicts, key=lambda pair: inf if isinstance(pair[1], str) else -pair[1].utility
    ):
        sorts = {"personal": job.is_personal, "mandatory": job.is_mandatory}
        if offered is not None and offered.job is job:
            sorts |= {"posted": offered.is_posted, "offered": True}
        heading = job.name + "".join(f" [{word}]" for word, applies in sorts.items() if applies)
        if isinstance(verdict, str):
            yield f"  {heading}: invalid: {verdict}"
        else:
            yield from _scored(heading, verdict)
    if not jobs:
        yield "  This world has no jobs; they go in jobs/*.xml."
    yield f"If idle, it would choose: {chosen.job.name if chosen else 'nothing'}."


def _passed_over(mind: Mind, job: Job) -> Option | str:
    if not is_listed(job, mind.citizen.jobs):
        return "not on its whitelist"
    return "nobody has posted it" if job.needs_posting else appraise(mind, job)


def _doing(citizen: Entity) -> str:
    job = current_job(citizen)
    if job is None or not citizen.progress:
        return "is idle"
    index = min(citizen.progress[0], len(job.steps) - 1)
    using = listed([name for names in citizen.tags.values() for name in names])
    step = f"step {index + 1} of {len(job.steps)}, {job.steps[index].element_name}"
    return (
        f"is doing {job.name} (utility {citizen.plan['utility']:g}; {step}){f' with {using}' * bool(using)}"
    )


def _scored(heading: str, option: Option) -> Iterator[str]:
    bound = option.things
    using = "; ".join(f"{tag} = {', '.join(thing.name for thing in things)}" for tag, things in bound.items())
    yield f"  {heading}: utility {option.utility:g}{f' ({using})' * bool(using)}"
    for term, score in zip(option.job.terms, option.scores, strict=True):
        yield f"    {score + 0:+8g}  {_title(term)}"


def _title(term: Term) -> str:
    return " ".join([term.element_name, *(str(vars(term)[key]) for key in _DETAILS if vars(term).get(key))])
