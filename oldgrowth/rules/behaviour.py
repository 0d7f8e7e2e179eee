"""What one combination of traits does, worked out once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from oldgrowth.graph.senses import HOLDER
from oldgrowth.rules.records import Reaction, Rule, TimerRule
from oldgrowth.rules.traits import Living, Trait


def _is_impartial(hook: Any) -> bool:
    """A subclass that has a hook of its own must say so for itself."""
    function = getattr(hook, "__func__", None)
    classes = type(getattr(hook, "__self__", None)).__mro__
    return any(vars(cls).get("is_impartial") and function in vars(cls).values() for cls in classes)


class Behaviour:
    def __init__(
        self,
        traits: Sequence[Trait],
        timers: Iterable[TimerRule],
        offers: Sequence[Reaction],
        handlers: Sequence[Reaction],
        replaced: Sequence[type],
    ) -> None:
        """`replaced` are stock traits that some of these stand in for, and which other systems may still ask about."""
        self.traits = traits
        self.classes = frozenset([*replaced, *[base for trait in traits for base in type(trait).__mro__]])
        self.encloses = any(trait.encloses for trait in traits)
        self.links_contents = all(trait.links_contents for trait in traits)
        self.may_disguise = any(trait.may_disguise for trait in traits)
        self.stacks = any(trait._stacks for trait in traits)
        self.north = next((trait._north for trait in traits if trait._north), 0)
        self.wears = Living in self.classes
        self.linkers = self._switched_hooks("links")
        self.reverse_linkers = self._hooks("links_from")
        self.annotators = self._switched_hooks("annotate")
        self.worn_annotators = self._hooks("annotate_wearer")
        self.admitters = self._hooks("admit")
        self.arrivers = self._hooks("arrived")
        self.withstanders = self._hooks("withstand")
        self.considerers = self._hooks("consider")
        # Whether a search must visit it even though it is not what the search wants.
        self.bends_searches = self.may_disguise or any(
            type(trait).links is not Trait.links and not trait.links_are_private for trait in traits
        )
        # The annotators that may treat some in a crowd otherwise than the rest, by the keys that switch them on.
        self.partial_keys = [
            key for key, hook in self.annotators if key != HOLDER and not _is_impartial(hook)
        ]
        self.singles_out_bearer = self.bends_searches or not all(map(_is_impartial, self.worn_annotators))
        self.repeats = [timer for timer in timers if timer.trait in self.classes]
        self.offers = self._by_verb(offers)
        self.handlers = self._by_verb(handlers)

    def _hooks(self, name: str) -> list[Any]:
        return [getattr(t, name) for t in self.traits if getattr(type(t), name) is not getattr(Trait, name)]

    def _switched_hooks(self, name: str) -> list[tuple[str | None, Callable[..., Any]]]:
        return [(hook.__self__.active_while, hook) for hook in self._hooks(name)]

    def _by_verb(self, reactions: Sequence[Reaction]) -> dict[str, list[Rule]]:
        rules: dict[str, list[Rule]] = {}
        for reaction in reactions:
            if reaction.trait in self.classes:
                rules.setdefault(reaction.verb, []).append(reaction.apply)
        return rules
