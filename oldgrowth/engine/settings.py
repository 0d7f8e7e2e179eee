"""Whether the values that a world gives to its kinds are ones that the stock traits can work with."""

from collections.abc import Iterator

from oldgrowth.engine.act import Act
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.upkeep import check_types
from oldgrowth.errors import Refusal, StateError
from oldgrowth.language.templates import render
from oldgrowth.rules.records import KindRule
from oldgrowth.rules.system import is_stock_line
from oldgrowth.rules.traits import is_stock_trait

_FROM_EDITION = 2  # a world of edition 1 may have lived with such a value


def unsound_settings(act: Act) -> Iterator[str]:
    """Otherwise a slip in a default would show only when the next of that kind is made, such as the next player."""
    rulebook = act._scope.rulebook
    for rule, where in rulebook.declared(KindRule) if rulebook.edition >= _FROM_EDITION else ():
        if is_stock_line(where) or rule.name not in rulebook.kinds:
            continue
        traits = [
            trait
            for trait in rulebook.definition(rule.name)[1].traits
            if is_stock_trait(type(trait)) and trait.defaults.keys() & rule.state.keys()
        ]
        for trait in traits:
            try:
                check_types(trait.defaults, rule.state)
                with act.supposing():
                    trait.check(Entity(act._scope, act._scope.journal.create(rule.name, None, None, {})))
            except Refusal as refusal:
                yield f"{where}: {render(refusal.template, refusal.values, None)}"
            except StateError as error:
                yield f"{where}: {error}"
