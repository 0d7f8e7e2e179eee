"""The blackboard: jobs that somebody has asked for, which the dispatcher offers before any other."""

from collections.abc import Sequence

from oldgrowth import Act, Entity, Refusal, System, Text
from oldgrowth.builtin.builder_commands import builder_command
from oldgrowth.engine.intentions import may_use
from oldgrowth.engine.operations import admin_zone, set_argument
from oldgrowth.language.arguments import Arguments
from oldgrowth.language.english import capitalise, listed
from oldgrowth.limits import MAX_POSTINGS, MAX_POSTINGS_PER_PLAYER
from oldgrowth.systems.jobs.catalogue import job_named, jobs_of

system = System("blackboard")
system.reserve("blackboard")


def postings(anyone: Entity) -> list[Sequence[str]]:
    """Pairs of a job and who posted it, oldest first. Those of jobs that the rules have dropped do not count."""
    return [posting for posting in admin_zone(anyone).get("blackboard", ()) if posting[0] in jobs_of(anyone)]


def _write(anyone: Entity, posted: Sequence[Sequence[str]]) -> None:
    if posted:
        admin_zone(anyone).blackboard = posted
    else:
        del admin_zone(anyone).blackboard


def post(act: Act, job: str) -> None:
    """Asks for a job to be done once, by the first idle citizen who may and can."""
    found, posted = job_named(act.actor, job), postings(act.actor)
    if found.is_personal:
        raise Refusal("{job} is personal: citizens decide on that for themselves.", job=found.name)
    if len(posted) >= MAX_POSTINGS:
        raise Refusal("The blackboard is full, with {most} jobs waiting.", most=MAX_POSTINGS)
    _write(act.actor, [*posted, (found.name, act.actor.name)])


def is_posted(anyone: Entity, job: str) -> bool:
    return any(name == job for name, _ in postings(anyone))


def take_down(citizen: Entity, job: str) -> str:
    """Removes the oldest posting of a job, and returns who posted it."""
    posted = postings(citizen)
    poster = posted.pop([name for name, _ in posted].index(job))[1]
    _write(citizen, posted)
    return poster


def put_back(citizen: Entity, job: str, poster: str) -> None:
    _write(citizen, [(job, poster), *postings(citizen)][:MAX_POSTINGS])


def _post_and_say_so(act: Act, job: str) -> None:
    post(act, job)
    name = postings(act.actor)[-1][0]
    set_argument(act, "job", name)
    act.tell("{job} is on the blackboard.", job=name)


@builder_command(system, "@post JOB")
def post_as_builder(act: Act, arguments: Arguments) -> None:
    """Put a job on the blackboard, for the next idle citizen who can do it."""
    job = arguments.phrase()
    arguments.end()
    _post_and_say_so(act, job)


@system.verb("post {job}", job=Text(), name="post")
def post_as_player(act: Act, job: str) -> None:
    """Ask the citizens to do a job. The blackboard lists them."""
    if sum(poster == act.actor.name for _, poster in postings(act.actor)) >= MAX_POSTINGS_PER_PLAYER:
        raise Refusal("You already have {most} jobs waiting; unpost one first.", most=MAX_POSTINGS_PER_PLAYER)
    _post_and_say_so(act, job.strip("\"'"))


@system.verb("unpost {job}", job=Text())
def unpost(act: Act, job: str) -> None:
    """Take a job that you posted off the blackboard. A builder may take down anybody's."""
    name, posted = job_named(act.actor, job.strip("\"'")).name, postings(act.actor)
    is_builder = may_use(act.actor, post_as_builder)
    found = [each for each in posted if each[0] == name and (is_builder or each[1] == act.actor.name)]
    if not found:
        raise Refusal("You have no {job} waiting.", job=name)
    posted.remove(found[0])
    _write(act.actor, posted)
    set_argument(act, "job", name)
    act.tell("{job} is rubbed out.", job=name)


@system.verb("blackboard|jobs", "read blackboard", "read the blackboard")
def read_blackboard(act: Act) -> None:
    """See which jobs are waiting for a citizen, and which you could post."""
    waiting = [f"{job} (for {capitalise(poster)})" for job, poster in postings(act.actor)]
    postable = [job.name for job in jobs_of(act.actor).values() if not job.is_personal]
    act.tell("Waiting: {jobs}.", jobs=listed(waiting) or "nothing")
    act.tell("You can post: {jobs}.", jobs=listed(postable, "or") or "nothing")
