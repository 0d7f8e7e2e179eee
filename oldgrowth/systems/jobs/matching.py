"""Matching a job's tags to the things that make it most useful.

Most terms depend on one resource at most, so each tag's candidates are ranked on their own, and if nearness is all
that counts the index gives the winner outright. Where tags depend on each other, only the best few of each are
combined, a tag at a time, keeping the best few combinations: the cost grows with the number of tags, and not with
the product of their candidates.
"""

from collections.abc import Mapping
from operator import itemgetter

from oldgrowth import Entity
from oldgrowth.limits import MAX_CANDIDATES, MAX_SHORTLIST
from oldgrowth.systems.jobs import finding
from oldgrowth.systems.jobs.catalogue import Job
from oldgrowth.systems.jobs.elements import Resource, Term
from oldgrowth.systems.jobs.mind import Mind
from oldgrowth.systems.jobs.terms import DistanceBetween, DistanceFrom

Scored = tuple[float, Entity]
Combination = tuple[float, dict[str, Entity]]
_BY_SCORE = itemgetter(0)


def best_resources(mind: Mind, job: Job) -> dict[str, list[Entity]] | str:
    """What each tag stands for, or what is missing."""
    pairs = [term for term in job.terms if type(term) is DistanceBetween]
    claiming = [resource for resource in job.resources if resource.claims]
    rankings: dict[str, _Ranking] = {}
    for resource in job.resources:
        # Another tag may take some of its best.
        spare = sum(other.count for other in claiming if other is not resource) if resource.claims else 0
        if any(resource.tag in pair.tags for pair in pairs):
            spare += MAX_SHORTLIST - 1
        ranking = rankings[resource.tag] = _Ranking(mind, job, resource, resource.count + spare)
        if (found := len(ranking.best)) < resource.count:
            where = f" at {resource.at}" if resource.at else f" within {resource.within:,} m"
            spurned = sorted(name for name in mind._avoided if mind.citizen.find(name))
            if spurned := spurned + [f"all round {place}" for place in mind._unreachable.places]:
                where += f", apart from what it lately failed to reach or use ({', '.join(spurned)})"
            return f"{f'only {found} of {resource.count}' if found else 'no'} {resource.sought}{where}"
    leaders = _best_combination(mind, rankings, pairs) if pairs or len(claiming) > 1 else {}
    things, used = {}, [leaders[each.tag] for each in claiming if each.tag in leaders]
    for tag, ranking in rankings.items():
        resource, first = ranking.resource, [leaders[tag]] if tag in leaders else []
        rest = [t for _, t in ranking.best if t not in first and not (resource.claims and t in used)]
        things[tag] = (first + rest)[: resource.count]
        if len(things[tag]) < resource.count:
            return "two of its requirements want the same thing"
        used += things[tag] if resource.claims else ()
    return things


def score_of(mind: Mind, term: Term, things: Mapping[str, Entity]) -> float:
    if type(term) is DistanceBetween:
        return term.factor(mind) * term.between(mind, things[term.tag], things[term.and_])
    return term.factor(mind) * term.value(mind, things.get(term.tag))


class _Ranking:
    """The best few for one tag, by the terms that depend on it alone. Among equals the nearest is first."""

    def __init__(self, mind: Mind, job: Job, resource: Resource, most: int) -> None:
        self.resource, self._mind = resource, mind
        own = [
            term for term in job.terms if term.tag == str(resource.tag) and type(term) is not DistanceBetween
        ]
        self._terms = [(term, factor) for term in own if (factor := term.factor(mind))]
        is_nearest_best = all(
            type(term) is DistanceFrom and factor < 0 and not resource.at for term, factor in self._terms
        )
        candidates = resource.candidates(mind, most if is_nearest_best else MAX_CANDIDATES)
        self.best = sorted(map(self.scored, candidates), key=_BY_SCORE, reverse=True)[:most]
        self.is_complete = len(self.best) < most

    def scored(self, thing: Entity) -> Scored:
        score = 0.0
        for term, factor in self._terms:
            score += factor * term.value(self._mind, thing)
        return score, thing

    def widen(self, partner: Entity) -> bool:
        """Takes in the one nearest to a thing that it ought to be near, if that is not here already."""
        if not self.resource._is_found_by_index or self.resource.at:
            return False
        known = [thing for _, thing in self.best]
        more = [t for t in finding.nearest(self._mind, self.resource, 1, partner) if t not in known]
        self.best += map(self.scored, more)
        return bool(more)


def _best_combination(
    mind: Mind, rankings: Mapping[str, _Ranking], pairs: list[DistanceBetween]
) -> dict[str, Entity]:
    leaders, is_widened = _beam(mind, rankings, pairs), False
    for pair in pairs if leaders else ():
        cost = -score_of(mind, pair, leaders)
        for tag, other in (pair.tags, pair.tags[::-1]):
            # One that missed the shortlist can win only by saving more on this term than it loses on its own.
            ranking = rankings[tag]
            if not ranking.is_complete and cost > ranking.scored(leaders[tag])[0] - ranking.best[-1][0]:
                is_widened |= ranking.widen(leaders[other])
    return _beam(mind, rankings, pairs) if is_widened else leaders


def _beam(mind: Mind, rankings: Mapping[str, _Ranking], pairs: list[DistanceBetween]) -> dict[str, Entity]:
    beam: list[Combination] = [(0.0, {})]
    claimed: list[str] = []
    for tag, ranking in rankings.items():
        rivals = list(claimed) if ranking.resource.claims else []
        if ranking.resource.claims:
            claimed.append(tag)
        partners = [
            (pair, pair.factor(mind), other)
            for pair in pairs
            for one, other in (pair.tags, pair.tags[::-1])
            if one == tag and other in beam[0][1]
        ]
        longer = []
        for total, chosen in beam:
            taken = [chosen[rival] for rival in rivals]
            for score, thing in ranking.best:
                if thing not in taken:
                    for pair, factor, other in partners:
                        score += factor * pair.between(mind, thing, chosen[other])
                    longer.append((total + score, chosen, thing))
        longer.sort(key=_BY_SCORE, reverse=True)
        beam = [(total, {**chosen, tag: thing}) for total, chosen, thing in longer[: 2 * MAX_SHORTLIST]]
        if not beam:
            return {}
    return beam[0][1]
