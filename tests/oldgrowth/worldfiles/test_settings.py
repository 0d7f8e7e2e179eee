"""Slips in the settings of the stock systems are named before anyone plays."""

import pytest

from tests.support import write_world

PILE = "world.thing('chest', 'coffer', at='field#1,1')\nworld.thing('stockpile', 'pile', at='field#2,2', {})"
RACK = "from oldgrowth.systems.carpentry import Built\nworld.kind('rack', Physical, Built, {})"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("world.amend('player', fought_by_players='alway')", "fought_by_players is never, consent or always"),
        ("world.amend('player', lifted_by_players=True)", "lifted_by_players must be text"),
        ("world.amend('player', channels='catch')", "channels must be a list"),
        ("world.amend('player', channels=['fish market'])", "Each channel is one word"),
        ("world.amend('citizen', lore={'well': ['a', 'b']})", "lore maps each topic to one piece of text"),
        (RACK.format("planks=2.5"), "must be a whole number"),
        (RACK.format("weather_days=-1"), "must be a whole number"),
        (PILE.format("prices={'lgo': 4}, treasury='coffer'"), "prices has 'lgo'"),
        (PILE.format("prices={'log': 1}, wanted={'log': 3}, treasury='coffer'"), "at 2 or more"),
        (PILE.format("advice={'log': ['Try']}"), "advice maps each kind"),
        (PILE.format("prices={'log': 4}, treasury='cofer'"), "names nothing. Did you mean 'coffer'?"),
        (
            "world.thing('citizen', 'marta', at='field#1,1', stockpiles=['pyle'])",
            "'pyle', which names nothing",
        ),
        ("world.amend('player', safe_when_away=False)", "Did you mean 'safe_while_away'?"),
        ("world.synonym('yoink {thing}', 'gte {thing}')", "no command starts with 'gte'"),
        ("world.help_page('rules', ['A', 'B'])", "a help page has a topic"),
        ("@world.invariant_of\ndef sound(made):\n    return not made", "or empty brackets"),
    ],
)
def test_check_names_the_cause(cli, tmp_path, rules, cause):
    outcome = cli("check", write_world(tmp_path / "w", rules, edition=2))
    assert cause in outcome.out + outcome.err and "is sound" not in outcome.out


def test_a_reload_that_would_shut_out_new_players_is_refused(cli, tmp_path):
    cli.play("ann: look", write_world(tmp_path / "w", edition=2))
    write_world(tmp_path / "w", "world.amend('player', fought_by_players='alway')", edition=2)
    assert "never, consent or always" in cli.complaint("reload")
    assert cli.play("bob: look")
