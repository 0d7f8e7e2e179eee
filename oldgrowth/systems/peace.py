"""Settings that make a world fit for strangers: safe places, who may fight or carry whom, and blows that take time."""

from collections.abc import Callable

from oldgrowth import (
    HEAT,
    Act,
    Entity,
    Harm,
    OneOf,
    Place,
    Player,
    Refusal,
    Retriever,
    System,
    Trait,
    provides,
)
from oldgrowth.systems import homecoming
from oldgrowth.systems.homecoming import is_away
from oldgrowth.toolkit import (
    Word,
    around,
    capitalise,
    check_whole_numbers,
    find_player,
    is_set,
    listed,
    search,
)

__all__ = ["Haven", "Peaceable", "is_safe", "system", "trusts"]

system = System("peace")
system.use(homecoming.system)
MAX_HAVEN_M = 200
MAX_TRUSTED = 50
_NEVER, _CONSENT, _ALWAYS = _RULINGS = ("never", "consent", "always")


@system.trait
class Haven(Trait):
    """Nobody is struck in it, if it is a place; or within `safe_m` metres of it, if it is a thing."""

    safe_m: int = 20

    def check(self, entity: Entity) -> None:
        if not 0 <= entity.safe_m <= MAX_HAVEN_M:
            raise Refusal("safe_m is from 0 to {most} metres.", most=MAX_HAVEN_M)


@system.trait
class Peaceable(Trait):
    """What players may do to it. `fought_by_players` and `lifted_by_players` are never, consent or always."""

    fought_by_players: str = _CONSENT
    lifted_by_players: str = _CONSENT
    safe_while_away: bool = True
    blow_ticks: int = 2  # between its own blows
    will_fight: bool = False
    trusted: tuple[str, ...] = ()

    def check(self, entity: Entity) -> None:
        for key in ("fought_by_players", "lifted_by_players"):
            if entity.get(key) not in _RULINGS:
                raise Refusal("{key} is {rulings}.", key=key, rulings=listed(_RULINGS, "or"))
        check_whole_numbers(entity, "blow_ticks")

    def gained(self, act: Act, entity: Entity) -> None:
        self.check(entity)

    def withstand(self, act: Act, entity: Entity, harm: Harm) -> Harm:
        is_spared = harm.amount > 0 and (_is_sheltered(entity) or (harm.nature == "blow" and is_safe(entity)))
        return harm._replace(amount=0) if is_spared else harm


system.amend("player", Peaceable)
_HAVENS = Retriever(HEAT, MAX_HAVEN_M) & provides(Haven)


def is_safe(entity: Entity) -> bool:
    """Whether it is in a haven, or near one."""
    if any(each.has(Haven) and each.has(Place) for each in around(entity)):
        return True
    near = ((path.target, path.distance_m) for path in search(entity, _HAVENS))
    return any(isinstance(haven, Entity) and metres <= haven.safe_m for haven, metres in near)


def trusts(player: Entity | None, other: Entity) -> bool:
    return player is not None and (player == other or other.name in player.get("trusted", ()))


def _is_sheltered(entity: Entity) -> bool:
    return is_away(entity) and bool(entity.safe_while_away)


def _check_blow(act: Act, foe: object) -> None:
    actor = act.actor
    if not isinstance(foe, Entity) or foe.get("health") is None or foe == actor:
        return
    if is_away(actor):  # played by a script or over HTTP, and so awake after all
        del actor.left_at
    if foe.has(Peaceable):
        if _is_sheltered(foe):
            raise Refusal("{Foe} {be} away, and can come to no harm.", foe=foe)
        if is_safe(foe) or is_safe(actor):
            raise Refusal("This is a safe place, and nobody fights here.")
        if actor.has(Player) and foe.fought_by_players == _NEVER:
            raise Refusal("In this world, nobody may harm {foe}.", foe=foe)
        is_agreed = actor.get("will_fight") and foe.will_fight
        if actor.has(Player) and foe.fought_by_players == _CONSENT and not is_agreed:
            raise Refusal("Players fight only by consent: you must both type pvp on.")
    if actor.has(Peaceable) and actor.blow_ticks:
        if is_set(regain_balance, actor):
            raise Refusal("You are still off balance from your last blow.")
        act.after(actor.blow_ticks, regain_balance, actor)


def _judging(role: str) -> Callable[[Act, Entity], None]:
    def judge(act: Act, party: Entity) -> None:
        """Once, though both parties may have the trait."""
        if party == act.actor or (party == act.roles.get(role) and not act.actor.has(Peaceable)):
            _check_blow(act, act.roles.get(role))

    return judge


for _verb, _role in (("hit", "foe"), ("shoot", "target"), ("throw", "target")):
    system.offer(_verb, Peaceable)(_judging(_role))


@system.timer()
def regain_balance(act: Act, fighter: Entity) -> None:
    """All that matters is that it is set."""


@system.offer("lift", Peaceable)
def check_lift(act: Act, other: Entity) -> None:
    if other != act.roles["other"] or other == act.actor or not act.actor.has(Player):
        return
    if _is_sheltered(other):
        raise Refusal("{Other} {be} away, and must be left where {they} {be}.")
    if other.lifted_by_players == _NEVER:
        raise Refusal("{Other} will not be picked up.")
    if other.lifted_by_players == _CONSENT and not trusts(other, act.actor):
        raise Refusal("{Other} must first type trust {name}.", name=act.actor.name)


@system.verb("pvp {setting}", "pvp", setting=OneOf({"on": "on", "off": "off"}))
def pvp(act: Act, setting: str | None = None) -> None:
    """Say whether you will fight other players. Both must have it on."""
    actor = act.actor
    if (ruling := actor.get("fought_by_players", _NEVER)) != _CONSENT:
        raise Refusal("In this world, players may {ruling} fight one another.", ruling=ruling)
    if setting == "off" and is_set(regain_balance, actor):
        raise Refusal("Not in the middle of a blow.")
    if setting is not None:
        actor.will_fight = setting == "on"
    act.tell("You will fight players who agree to." if actor.will_fight else "No player can harm you.")


@system.verb("trust {player}", "trust", player=Word())
def trust_player(act: Act, player: str = "") -> None:
    """Let a player lift you, and take down what you have built. Bare, it lists them."""
    names = act.actor.get("trusted", ())
    if player:
        other = find_player(act, player)
        if other is None or other == act.actor:
            raise Refusal("There is no other player named '{player}'.")
        if len(names := list(dict.fromkeys([*names, other.name]))) > MAX_TRUSTED:
            raise Refusal("You can trust {most} players at most.", most=MAX_TRUSTED)
        act.actor.trusted = names
    act.tell("You trust {names}.", names=listed([*map(capitalise, names)]) or "nobody")


@system.verb("distrust|untrust {player}", player=Word())
def distrust_player(act: Act, player: str) -> None:
    """Take back your trust in a player."""
    other, names = find_player(act, player), act.actor.get("trusted", ())
    if (name := other.name if other else player) not in names:
        raise Refusal("You do not trust '{player}' as it is.")
    act.actor.trusted = [each for each in names if each != name]
    act.tell("You no longer trust {name}.", name=capitalise(name))


system.hint("duel|challenge|consent", "Players fight only if both have typed pvp on.")
system.help_page(
    "fighting|pvp|safety",
    """
    Nobody fights in a safe place, and a blow takes a moment. Wounds heal in time.
    If you die, you wake where players arrive. What you carried stays where you fell.
    """,
    ["pvp", "trust_player", "distrust_player"],
)
