"""Buying from stockpiles and selling to them. Goods and coins only change hands: a trade makes none of either."""

from collections.abc import Iterator, Mapping

from oldgrowth import (
    REACH,
    SIGHT,
    Act,
    Entity,
    Move,
    NotMeant,
    Player,
    Refusal,
    Retriever,
    System,
    Text,
    Trait,
    carried,
    provides,
    within_reach,
)
from oldgrowth.systems import talking
from oldgrowth.toolkit import (
    APPROACH_M,
    MAX_CARRIED,
    amount,
    approach,
    around,
    count_in,
    count_of_kind,
    counted,
    is_not_worn,
    kinds_with,
    list_things,
    listed,
    render,
    spellings,
    split,
    words_in,
)

__all__ = ["Dealer", "Wares", "coins", "offer_for", "piles_of", "shortage", "system"]

system = System("trade")
system.use(talking.system)
COIN = "coin"
_OF_TRADE = spellings("buy sell trade trading ware price shop good sale money coin")


@system.trait
class Dealer(Trait):
    """Trades for the `stockpiles` that it names, while it is in their zone."""

    names_things = ("stockpiles", "treasury")
    stockpiles: tuple[str, ...] = ()


@system.trait
class Wares(Dealer):
    """A stockpile that sells each kind in `prices`, and is short while it has fewer than is `wanted`.

    Its money is the coins in the thing that `treasury` names.
    """

    prices: Mapping[str, int] = {}
    wanted: Mapping[str, int] = {}
    treasury: str = ""

    def check(self, entity: Entity) -> None:
        known = kinds_with(entity, Trait)
        for key in ("prices", "wanted"):
            for kind, number in entity.get(key).items():
                if kind not in known:
                    raise Refusal("{key} has '{kind}', and there is no such kind.", key=key, kind=kind)
                if type(number) is not int or number < 1:
                    raise Refusal("In {key}, {kind} needs a whole number, 1 or more.", key=key, kind=kind)
        for kind in entity.wanted:
            if entity.prices.get(kind, 0) < 2:
                raise Refusal(
                    "{kind} is wanted, so prices must have it, at 2 or more: one less is paid.", kind=kind
                )
        if entity.prices and not entity.treasury and entity.holder is not None:
            raise Refusal("A stockpile with prices needs a treasury: the name of whatever holds its coins.")

    def gained(self, act: Act, entity: Entity) -> None:
        self.check(entity)

    def consider(self, act: Act, entity: Entity, move: Move) -> None:
        if move.source == entity and act.verb != buy_goods.name:
            _check_paid_for(act, move.thing)

    def describe(self, entity: Entity) -> str | None:
        return "You can trade here: type list for the prices." if entity.prices else None


system.amend("stockpile", Wares)
system.amend("citizen", Dealer)


def _check_paid_for(act: Act, thing: object) -> None:
    pile = thing.holder if isinstance(thing, Entity) and act.actor.has(Player) else None
    if isinstance(thing, Entity) and pile is not None and pile.has(Wares) and thing.kind in pile.prices:
        price = coins(pile.prices[thing.kind])
        raise Refusal("That is for sale, at {price}. Type buy {noun}.", price=price, noun=_noun(thing))


def _guard(verb: str, role: str) -> None:
    system.offer(verb, Player)(lambda act, _: _check_paid_for(act, act.roles[role]))


for _verb, _role in (("eat", "food"), ("drink", "vessel"), ("burn", "fuel")):
    _guard(_verb, _role)


def coins(count: int) -> str:
    return "one coin" if count == 1 else counted(count, "coin", "coins")


def _noun(thing: Entity) -> str:
    return thing.kind.replace("_", " ")


def piles_of(dealer: Entity) -> list[Entity]:
    """Those that it trades for, wherever it is."""
    if dealer.has(Wares):
        return [dealer] if dealer.prices else []
    named = (dealer.find(name) for name in dealer.get("stockpiles", ()))
    return [pile for pile in named if pile is not None and pile.has(Wares) and pile.prices]


def shortage(pile: Entity, kind: str) -> int:
    return max(0, int(pile.wanted.get(kind, 0)) - amount(pile, kind))


def offer_for(pile: Entity, kind: str, is_needed: bool = False) -> int:
    """What it pays for one. That is less than it asks, so nothing is gained by buying and selling again."""
    price = int(pile.prices[kind])
    return price - 1 if is_needed or shortage(pile, kind) else price // 2


def _open_piles(dealer: Entity) -> list[Entity]:
    return [pile for pile in piles_of(dealer) if around(pile)[-1] == around(dealer)[-1]]


def _counters(act: Act, dealer: Entity | None) -> list[tuple[Entity, Entity]]:
    """Each stockpile that can be traded with from here, and with whom. One that is at hand needs no go-between."""
    near = act.search(Retriever(REACH | SIGHT, APPROACH_M) & provides(Dealer))
    dealers = [dealer] if dealer else [path.target for path in near if isinstance(path.target, Entity)]
    found: dict[Entity, Entity] = {}
    for each in sorted(dealers, key=lambda each: not each.has(Wares)):
        for pile in _open_piles(each):
            found.setdefault(pile, each)
    if not found:
        if absent := next((each for each in dealers if piles_of(each)), None):
            home = around(piles_of(absent)[0])[-1]
            raise Refusal(
                '{Dealer} {say}, "Not out here. Find one of us in {home}."', dealer=absent, home=home
            )
        raise Refusal("There is nobody here to trade with.")
    return list(found.items())


def _pay(act: Act, count: int, payer: Entity, payee: Entity) -> None:
    """A strongbox need not be open for this."""
    for stack in [thing for thing in payer.contents if thing.kind == COIN]:
        if part := min(count, stack.quantity):
            act.move(split(act, stack, part), payee, force=True)
            count -= part


def _treasury(pile: Entity) -> Entity:
    if (treasury := pile.find(pile.treasury)) is None:
        raise Refusal(
            "There is no trading at {pile}: its treasury, {name}, is missing.", pile=pile, name=pile.treasury
        )
    return treasury


_DEALER = within_reach(Dealer, range_m=APPROACH_M)


@system.verb("list|wares|prices", "list|wares|prices {dealer}", "trade with {dealer}", dealer=_DEALER)
def list_wares(act: Act, dealer: Entity | None = None) -> None:
    """See what can be bought and sold here, and for how much."""
    lines = [f"  {'':<20}{'in stock':>9}{'to buy':>8}{'to sell':>9}"]
    for pile, _ in _counters(act, dealer):
        for kind, price in pile.prices.items():
            offer = offer_for(pile, kind) if _has_room(pile, kind) else 0
            row = f"  {count_of_kind(pile, kind):<20}{amount(pile, kind):>9}{price:>8}{offer or '-':>9}"
            lines.append(row + "  wanted" * bool(shortage(pile, kind)))
    act.tell("{lines}\nYou have {money}.", lines="\n".join(lines), money=coins(amount(act.actor, COIN)))


@system.verb("buy {goods} from {dealer}", "buy {goods}", goods=Text(), dealer=_DEALER)
def buy_goods(act: Act, goods: str, dealer: Entity | None = None) -> None:
    """Buy from a citizen or a stall: buy loaf, or buy 4 planks."""
    count, noun = count_in(goods)
    words = frozenset(words_in(noun)) - {"a", "an", "the", "some"}
    counters = _counters(act, dealer)
    stocked = [(pile, seller, kind) for pile, seller in counters for kind in pile.prices]
    for pile, seller, kind in stocked:
        things = [
            thing for thing in pile.contents if thing.kind == kind and words and thing.answers_to(words)
        ]
        if things:
            return _buy(act, pile, seller, things, 1 if count is None else count)
    for pile, _, kind in stocked:
        if words and words <= spellings(f"{kind} {count_of_kind(pile, kind)}"):
            raise Refusal("There are no {plural} to be had just now.", plural=count_of_kind(pile, kind))
    raise Refusal("That is not sold here; name one thing at a time. Type list for what is.")


def _buy(act: Act, pile: Entity, seller: Entity, things: list[Entity], count: int) -> None:
    buyer, kind = act.actor, things[0].kind
    stock = sum(thing.get("quantity", 1) for thing in things)
    if not 0 < count <= stock:
        raise Refusal("You can have from 1 to {stock}; that is all there is.", stock=stock)
    if (cost := count * pile.prices[kind]) > (money := amount(buyer, COIN)):
        raise Refusal("That would be {cost}, and you have {money}.", cost=coins(cost), money=coins(money))
    act.involve(dealer=seller, pile=pile)
    approach(act, seller)
    _pay(act, cost, buyer, _treasury(pile))
    bought = []
    for thing in things:
        if part := min(count, thing.get("quantity", 1)):
            bought.append(split(act, thing, part))
            act.move(bought[-1], buyer)
            count -= part
    if len(buyer.contents) > MAX_CARRIED:
        raise Refusal("You can carry no more than {most} things.", most=MAX_CARRIED)
    act.involve(thing=bought[0])
    act.notify(
        "{Actor} {buy} {bought} from {dealer} for {cost}.", bought=list_things(bought), cost=coins(cost)
    )


def _has_room(pile: Entity, kind: str) -> bool:
    """A quarter is kept for what the town is short of, and for its own work."""
    return bool(shortage(pile, kind)) or len(pile.contents) < pile.get("holds", 1_000) * 3 // 4


def _sell(act: Act, thing: Entity, dealer: Entity | None) -> None:
    kind = thing.kind
    pile, buyer = next((each for each in _counters(act, dealer) if kind in each[0].prices), (None, None))
    if pile is None or buyer is None:
        raise Refusal("Nobody here buys {plural}. Type list for what they do.", plural=thing.plural_label)
    act.involve(dealer=buyer, pile=pile)
    is_needed = act.roles.get("needed_for") == pile
    if not (price := offer_for(pile, kind, is_needed)) or not (is_needed or _has_room(pile, kind)):
        raise Refusal("No more {plural} are needed just now.", plural=thing.plural_label)
    if thing.contents:
        raise Refusal("Empty {thing} first.")
    count, treasury = thing.get("quantity", 1), _treasury(pile)
    if amount(treasury, COIN) < count * price:
        raise Refusal("There is no money left to pay you with.")
    approach(act, buyer)
    act.notify(
        "{Actor} {sell} {thing} to {dealer}, at {price} {one}.",
        price=coins(price),
        one=count_of_kind(pile, kind, 1),
    )
    act.move(thing, pile)
    _pay(act, count * price, treasury, act.actor)
    act.happen("sale", pile=pile, kind=kind, count=count)


_GOODS = carried(many=lambda thing: is_not_worn(thing) and thing.kind != COIN)
system.happening("sale", "pile")


@system.verb("sell {thing} to {dealer}", "sell {thing}", thing=_GOODS, dealer=_DEALER)
def sell_goods(act: Act, thing: Entity, dealer: Entity | None = None) -> None:
    """Sell to a citizen or a stall. What the town is short of fetches most."""
    _sell(act, thing, dealer)


@system.verb(
    "give {thing} to {dealer}",
    "give {dealer} {thing}",
    "put|place {thing} in|into|on|onto {dealer}",
    thing=_GOODS,
    dealer=_DEALER,
)
def deliver_goods(act: Act, thing: Entity, dealer: Entity) -> None:
    """Hand over something that the town buys, and be paid for it."""
    _sell(act, thing, dealer)


@deliver_goods.validate
def _is_bought(act: Act, thing: Entity, dealer: Entity) -> None:
    if not (act.actor.has(Player) and any(thing.kind in pile.prices for pile in piles_of(dealer))):
        raise NotMeant("{Dealer} {do} not buy {thing}.")


@system.invariant_of("buy_goods", "sell_goods", "deliver_goods")
def trade_conserves_money_and_goods(made: Mapping[str, int]) -> bool:
    return not made


@system.verb("money|coins|purse")
def count_money(act: Act) -> None:
    """Count your coins."""
    act.tell("You have {money}.", money=coins(amount(act.actor, COIN)))


def _prices_of(talker: Entity, topic: frozenset[str]) -> Iterator[str]:
    kinds = [(pile, kind) for pile in piles_of(talker) for kind in pile.prices]
    for pile, kind in kinds:
        aliases = [
            alias for thing in pile.contents[:1] if thing.kind == kind for alias in thing.get("aliases", ())
        ]
        if topic & {*words_in(kind), words_in(count_of_kind(pile, kind))[-1], *aliases}:
            some, price = count_of_kind(pile, kind, amount(pile, kind)), coins(pile.prices[kind])
            yield render(
                "We have {some} at {pile}, for {price} each.",
                {"some": some, "pile": pile, "price": price},
                None,
            )
            if shortage(pile, kind):
                yield f"We're short, and would pay {coins(offer_for(pile, kind))} for any that you bring."
            return
    if kinds and topic & _OF_TRADE:
        yield f"We deal in {listed([count_of_kind(pile, kind) for pile, kind in kinds])}. Type list for prices."


@system.when("conversation", Dealer, role="talker")
def talk_shop(act: Act, talker: Entity) -> None:
    act.roles["lines"].extend(_prices_of(talker, act.roles["topic"]))


system.synonym("gold|cash|balance|wallet|wealth|worth", "money")
system.synonym("count money|coins", "money")
system.synonym("shop|store|browse|trade|buy|sell|market|price", "list")
system.synonym("purchase|order {goods}", "buy {goods}")
system.synonym("buy from {dealer}", "list {dealer}")
system.synonym("price|value|appraise {thing}", "list")
system.help_page(
    "trade|money|coins|shops|buying|selling",
    "Citizens trade for the town's own stores, and pay most for what it is short of.",
    ["list_wares", "buy_goods", "sell_goods", "deliver_goods", "count_money"],
)
