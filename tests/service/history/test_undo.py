import pytest

from service.control.requests import UndoEach
from service.history.undo import operations


def results(cli, *args):
    return [(row["position"], row["result"]) for row in cli.rows("undo", *args)]


@pytest.mark.parametrize("served", [False, True])
def test_a_vandals_last_hour_is_undone_and_nobody_elses(grove, serve, served):
    grove.play("bubba: fell oak\nalice: get blade\nbubba: dig\nbubba: say ha\nwait 100000")
    if served:
        serve()
    head, digest = grove.head(), grove.digest()
    filters = "--actor", "bubba", "--since", "1h ago"
    assert results(grove, *filters) == [(6, "undone"), (4, "undone")]
    assert (grove.head(), grove.digest()) == (head, digest)

    assert results(grove, *filters, "--apply") == [(6, "undone"), (4, "undone")]
    assert [(row["name"], row["change"]) for row in grove.rows("diff", 3, "now")] == [("blade", "changed")]
    assert grove.digest("--at", head) == digest
    assert results(grove, *filters, "--apply") == results(grove, "--actor", "admin", "--apply") == []
    assert grove.head() == head + 2
    assert grove.last("verify")["ok"]


def test_the_rot_timers_go_with_the_stump(grove):
    digest = grove.digest()
    grove.play("bubba: fell oak")
    results(grove, "--event", 4, "--apply")
    grove.play("wait 9000000")
    assert (grove.digest(), grove.rows("audit", "--verb", "rot")) == (digest, [])


def test_a_tree_that_was_dragged_off_and_has_rotted_away_stands_again(grove):
    digest = grove.digest()
    grove.play("bubba: fell oak\nbubba: drag oak east\nwait 900000")
    assert sorted(results(grove, "--actor", "bubba", "--apply")) == [(4, "undone"), (5, "undone")]
    assert grove.digest() == digest


def test_an_undo_can_be_undone_and_done_again(grove):
    standing = grove.digest()
    grove.play("bubba: fell oak\nwait 70000")
    felled = grove.digest()
    results(grove, "--event", 4, "--apply")
    results(grove, "--event", grove.head(), "--apply")
    assert grove.digest() == felled
    grove.play("wait 70000")
    assert results(grove, "--actor", "bubba", "--apply") == [(4, "undone")]
    assert grove.digest() == standing
    assert grove.last("verify")["ok"]


def test_the_feller_having_walked_on_is_no_conflict(grove):
    grove.play("bubba: east 90\nwait 5\nbubba: fell elm\nbubba: north 50\nwait 3")
    assert results(grove, "--verb", "fell", "--apply") == [(6, "undone")]
    assert (grove.last("state", "elm")["kind"], grove.last("state", "bubba")["position"]) == (
        "tree",
        "field#1099,1050",
    )


@pytest.mark.parametrize(
    ("deeds", "built_on_by"),
    [
        ("bubba: fell oak\nbubba: cut up oak", "alice: get log"),
        ("bubba: fell oak", "alice: drag oak north"),
        ("bubba: fell oak", "alice: pull stump"),
        ("bubba: drop axe", "alice: get axe"),
        ("admin: @move blade alice", "alice: drop blade"),
        ("admin: @set blade colour=red", "admin: @set blade colour=blue"),
        ("admin: @spawn box as crate at field#1,1", "admin: @move blade crate"),
        ("admin: @spawn room as hall", 'admin: @spawn room exits={"in": "hall"}'),
        ("admin: @destroy blade", "admin: @spawn ball as blade at field#1,1"),
        ("admin: @scatter ball 5 over field#1000,1000 field#1000,1000", "alice: get ball"),
    ],
)
def test_what_another_has_built_on_is_a_conflict_and_is_left_whole(grove, deeds, built_on_by):
    grove.play(deeds)
    until = grove.head()
    grove.play(built_on_by)
    before = grove.last("status")
    assert {result for _, result in results(grove, "--since", 3, "--until", until, "--apply")} == {"conflict"}
    assert grove.last("status") == before


@pytest.mark.parametrize("ruin", ["@destroy crate", "@move crate blade"])
def test_nothing_is_put_back_into_a_holder_that_is_gone_or_inside_itself(grove, ruin):
    grove.play(
        f"admin: @spawn box as crate at field#1,1\nadmin: @move blade crate\nadmin: @move blade bubba\nadmin: {ruin}"
    )
    assert results(grove, "--event", 6, "--apply") == [(6, "conflict")]
    assert grove.last("state", "blade")["position"] == "bubba"


def test_a_scatter_is_undone_and_redone_as_one_small_event(grove):
    bare = grove.digest()
    grove.play("admin: @scatter tree 20000 over field#900,900 field#1100,1100")
    wooded = grove.digest()
    grove.play(f"bubba: fell {grove.last('state', '--near', 'field#1005,1005', '--radius', 3)['name']}")
    results(grove, "--since", 3, "--apply")
    assert grove.digest() == bare
    results(grove, "--event", grove.head(), "--apply")
    assert (grove.digest(), grove.last("verify")["ok"]) == (wooded, True)


def test_numbers_are_not_given_out_again_after_an_undo(grove):
    grove.play("bubba: dig")
    first = grove.last("state", "--kind", "hole")["name"]
    results(grove, "--event", 4, "--apply")
    grove.play("bubba: dig")
    assert grove.last("state", "--kind", "hole")["name"] != first


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ([], "say what to undo"),
        (["--apply"], "say what to undo"),
        (["--event", 99], "beyond the head"),
        (["--event", 1], "cannot be undone"),
    ],
)
def test_an_undo_that_makes_no_sense_is_refused(grove, args, complaint):
    assert complaint in grove.complaint("undo", *args)


@pytest.mark.parametrize(
    ("before", "deed", "since"),
    [
        (
            ["@spawn box as crate at field#1,1", "@move blade crate"],
            "@move blade bubba",
            ["@destroy crate", "@spawn boulder as crate at field#9,9"],
        ),
        (
            ["@spawn box as crate at field#1,1", "@move blade crate"],
            "@destroy blade",
            ["@destroy crate", "@spawn boulder as crate at field#9,9"],
        ),
        (
            ["@spawn room as hall", "@spawn room as loft", "@oneway hall up loft"],
            "@unexit hall up",
            ["@destroy loft"],
        ),
    ],
)
def test_nothing_is_made_to_refer_to_what_is_gone_even_if_another_has_its_name(grove, before, deed, since):
    grove.play("\n".join(f"admin: {line}" for line in [*before, deed, *since]))
    position = 4 + len(before)
    assert results(grove, "--event", position, "--apply") == [(position, "conflict")]
    assert {result for _, result in results(grove, "--since", position - 1, "--apply")} == {"undone"}


def test_what_the_rules_have_dropped_does_not_come_back(grove, edited):
    rules = """
        world.kind("bell", Physical)
        hush = world.timer()(lambda act, thing: None)
        world.verb("wind", name="wind")(lambda act: act.after(99, hush, act.find("blade")))
    """
    grove.play(
        "admin: @spawn bell as tom at field#1,1\nbubba: wind\nadmin: @destroy tom\nadmin: @destroy blade",
        edited(rules),
    )
    grove.play("", edited(""))
    assert grove.column("conflict", "undo", "--verb", "@destroy", "--apply") == [
        "the rules no longer have the timer <lambda>",
        "the rules no longer have the kind bell",
    ]


def test_painting_mowing_and_a_walk_are_undone(cli):
    cli.play("bubba: i\nadmin: @paint sand over field#0,0 field#990,2000", "sandbox")
    before = cli.digest()
    cli.play("bubba: mow\nbubba: north 250\nwait 20\nadmin: @paint sea over field#5,5 field#995,995")
    cli.rows("checkpoint")
    assert set(cli.column("result", "undo", "--since", "3", "--apply")) == {"undone"}
    assert cli.digest() == before
    assert cli.last("verify")["ok"]


def test_an_undo_that_is_cut_short_says_what_it_did_and_can_be_finished(grove, monkeypatch):
    grove.play("bubba: dig\n" * 3)
    perform = UndoEach.perform

    async def once(request, live):
        if request.operation:
            raise KeyboardInterrupt
        return await perform(request, live)

    with monkeypatch.context() as patch:
        patch.setattr(operations, "_UNDOS_PER_REQUEST", 2)
        patch.setattr(UndoEach, "perform", once)
        outcome = grove("undo", "--verb", "dig", "--apply")
    assert (outcome.status, "operation 7 had undone at least 2 events" in outcome.err) == (130, True)
    assert results(grove, "--verb", "dig", "--apply") == [(4, "undone")]
