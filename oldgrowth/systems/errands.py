"""Errands: a citizen asks for what a stockpile is really short of, and the price holds until it is brought."""

from collections.abc import Mapping

from oldgrowth import Act, Entity, Refusal, System, Trait, days
from oldgrowth.systems import trade
from oldgrowth.systems.trade import Dealer, coins, offer_for, piles_of, shortage
from oldgrowth.toolkit import around, count_of_kind, render, report, spellings

__all__ = ["RunsErrands", "Supplied", "system"]

system = System("errands")
system.use(trade.system)
_LOAD = 3
_OF_WORK = spellings("work errand quest task help job need short earn chore")


@system.trait
class RunsErrands(Trait):
    errand: tuple[str | int, ...] = ()  # the stockpile, the kind, and how many are still to be brought
    errands_done: int = 0


@system.trait
class Supplied(Trait):
    """`advice` maps a kind that this stockpile wants to how it can be come by."""

    advice: Mapping[str, str] = {}

    def check(self, entity: Entity) -> None:
        if not all(isinstance(text, str) for text in entity.advice.values()):
            raise Refusal("advice maps each kind to one piece of text.")


system.amend("player", RunsErrands)
system.amend("stockpile", Supplied)


def _errand_of(player: Entity) -> tuple[Entity, str, int] | None:
    """None also if it can no longer be done."""
    name, kind, count = player.get("errand") or ("", "", 0)
    pile = player.find(name) if name else None
    is_open = (
        pile is not None and kind in pile.get("prices", ()) and len(pile.contents) < pile.get("holds", 1_000)
    )
    return (pile, kind, count) if pile is not None and is_open else None


def _terms(pile: Entity, kind: str, count: int) -> list[str]:
    town = around(pile)[-1]
    values = {"goods": count_of_kind(pile, kind, count), "pile": pile, "town": town}
    whom = "any citizen in {town}" if town.is_proper else "one of us"
    return [
        render(f"Bring {{goods}} to {{pile}}, or sell to {whom},", values, None),
        f"for {coins(offer_for(pile, kind, is_needed=True))} each.",
        *filter(None, [pile.get("advice", {}).get(kind)]),
    ]


@system.when("conversation", Dealer, role="talker")
def talk_of_work(act: Act, talker: Entity) -> None:
    player, topic, lines = act.actor, act.roles["topic"], act.roles["lines"]
    if not player.has(RunsErrands) or not piles_of(talker) or (topic and not topic & _OF_WORK):
        return
    if errand := _errand_of(player):
        lines.append(f"We're still waiting for {count_of_kind(errand[0], *errand[1:])}.")
        lines += _terms(*errand) if topic else []
        return
    wants = [(pile, kind) for pile in piles_of(talker) for kind in pile.wanted if shortage(pile, kind)]
    if not wants:
        lines += ["We want for nothing today. Try tomorrow."] if topic else []
        return
    pile, kind = act.random.choice(wants) if player.errands_done else wants[0]
    player.errand = pile.name, kind, (count := min(_LOAD, shortage(pile, kind)))
    lines += [
        f"If it's work you want, we're short of {count_of_kind(pile, kind)}.",
        *_terms(pile, kind, count),
    ]


def hold_the_price(act: Act, player: Entity) -> None:
    if (errand := _errand_of(player)) and errand[1] == act.roles["thing"].kind:
        act.roles["needed_for"] = errand[0]


for _verb in ("sell_goods", "deliver_goods"):
    system.offer(_verb, RunsErrands)(hold_the_price)


@system.when("sale", RunsErrands)
def count_delivery(act: Act, player: Entity) -> None:
    name, kind, count = player.errand or ("", "", 0)
    if (name, kind) != (act.roles["pile"].name, act.roles["kind"]):
        return
    if (left := count - act.roles["count"]) > 0:
        player.errand = name, kind, left
        return
    player.errand, player.errands_done = (), player.errands_done + 1
    act.tell("That is your errand done. Talk to a citizen for another.")
    who, goods = player.label, count_of_kind(player, kind)
    letter = f"about {who}, who has brought the town {goods}, and was paid for it out of my rates"
    headline, subline = (
        f"{who} Comes to Town's Aid",
        f"Shortage of {goods.title().replace(' Of ', ' of ')} Eases",
    )
    report(act, "errand", headline, subline, letter=letter, importance=4, lasts=days(4), about=[who])


@system.verb("errand|errands")
def show_errand(act: Act) -> None:
    """Remind yourself what you were asked to bring."""
    if (errand := _errand_of(act.actor)) is None:
        return act.tell("You have no errand. Talk to a citizen, and you will be given one.")
    return act.tell("{terms}", terms=" ".join(_terms(*errand)))


@system.verb("abandon errand")
def abandon_errand(act: Act) -> None:
    """Give up your errand. Nobody will mind."""
    if not act.actor.get("errand"):
        raise Refusal("You have no errand.")
    act.actor.errand = ()
    act.tell("You put it out of your mind.")


system.synonym("quest|quests|task|tasks|job|work|goal|goals|objective|journal|mission|todo|accept", "errand")
system.synonym("accept|get|find|start|check|show quest|errand|job|work", "errand")
system.synonym("cancel|drop|abandon|decline quest|errand|job|task", "abandon errand")
system.help_page("trade|errands|quests|work", verbs=["show_errand", "abandon_errand"])
