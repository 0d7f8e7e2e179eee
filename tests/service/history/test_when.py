import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from service.errors import BadInput
from service.history.when import Named, Tick, parse_when

NOW = datetime(2026, 12, 25, 1, 30, tzinfo=UTC)


@pytest.fixture
def new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("1234", 1234),
        ("start", 1),
        (" NOW ", None),
        ("tick:500", Tick(500)),
        ("checkpoint:Before Storm", Named("Before Storm")),
        ("2h ago", NOW - timedelta(hours=2)),
        ("1d12h", NOW - timedelta(hours=36)),
        ("90 minutes ago", NOW - timedelta(minutes=90)),
        ("yesterday 21:00", datetime(2026, 12, 24, 2, tzinfo=UTC)),
        ("2026-07-01", datetime(2026, 7, 1, 4, tzinfo=UTC)),
        ("2026-12-24 21:00", datetime(2026, 12, 25, 2, tzinfo=UTC)),
        ("2026-12-24T23:00+02:00", datetime(2026, 12, 24, 21, tzinfo=UTC)),
        ("2026-12-24t21:00:00z", datetime(2026, 12, 24, 21, tzinfo=UTC)),
    ],
)
def test_the_forms_of_when(new_york, text, meaning):
    assert parse_when(text, NOW) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "-5",
        "tick:",
        "2 fortnights ago",
        "yesterday 25:00",
        "2026-13-01",
        "9" * 30,
        "999999999999w",
        "²",
    ],
)
def test_nonsense_is_not_a_when(text):
    with pytest.raises(BadInput, match="not a WHEN"):
        parse_when(text, NOW)


def test_a_date_that_can_be_read_two_ways_is_refused_with_both():
    with pytest.raises(BadInput, match="ambiguous; write 2026-03-04 or 2026-04-03"):
        parse_when("03/04/2026", NOW)


def test_the_world_can_be_seen_at_any_event_tick_time_or_checkpoint(grove):
    grove.play("wait 10\nbubba: fell oak")
    grove.rows("checkpoint", "felled")
    grove.play("wait 10\nbubba: cut up oak")
    felled_at = datetime.fromisoformat(grove.last("audit", "--verb", "fell")["time"])
    moments = {
        "tree": ["start", 3, "tick:9", (felled_at - timedelta(microseconds=1)).isoformat()],
        "fallen_tree": [
            4,
            "tick:10",
            "tick:19",
            "checkpoint:felled",
            felled_at.astimezone(timezone(timedelta(hours=9))).isoformat(),
        ],
    }
    for kind, whens in moments.items():
        assert [grove.last("state", "oak", "--at", when)["kind"] for when in whens] == [kind] * len(whens)
    assert [grove.last("status", "--at", "tick:15")[key] for key in ("position", "tick")] == [4, 15]
    assert grove.column("position", "audit", "--since", 3, "--until", "tick:10") == [4]
    assert len(grove.rows("audit", "--since", "2h ago", "--until", "2999-01-01")) == 5


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("status --at 4", "beyond the head"),
        ("status --at tick:1", "beyond the head"),
        ("status --at 2999-01-01", "beyond the head"),
        ("status --at 2001-01-01", "before the world began"),
        ("status --at checkpoint:auto-2", "Did you mean 'auto-1'?"),
        ("audit --since 3 --until 2", "reversed"),
        ("audit --since 1h --until 2h", "reversed"),
        ("replay --from now --to start", "reversed"),
        ("fork late --at 99", "beyond the head"),
        ("diff start 03/04/2026", "ambiguous"),
    ],
)
def test_a_when_that_history_lacks_is_named(grove, command, complaint):
    assert complaint in grove.complaint(*command.split())


def test_diff_lists_what_was_created_changed_and_destroyed(grove, edited):
    grove.play(
        "bubba: fell oak\nadmin: @destroy elm\nadmin: @set blade colour=red\nbubba: dig\nbubba: fill hole"
    )
    rows = grove.rows("diff", 3, "now")
    changes = [(row["name"].partition(":")[0], row["change"]) for row in rows]
    assert changes == [("oak", "changed"), ("elm", "destroyed"), ("blade", "changed"), ("stump", "created")]
    assert (rows[0]["before"]["kind"], rows[0]["after"], rows[1]["after"]) == (
        "tree",
        grove.last("state", "oak"),
        None,
    )
    assert grove.rows("diff", "now", "now") == []


def test_diff_sees_an_untouched_forest_follow_its_kind(grove, edited):
    rules = "world.kind('pine', Physical, height={})\nworld.scatter('pine', 'pines', 3, over=('field#0,0', 'field#9,9'))"
    grove.play("", edited(rules.format(5)))
    grove.play("", edited(rules.format(6)))
    assert [row["after"]["state"]["height"] for row in grove.rows("diff", 4, 5)] == [6] * 3
