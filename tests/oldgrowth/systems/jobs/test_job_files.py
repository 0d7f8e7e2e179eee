import codecs
from pathlib import Path

import pytest

import oldgrowth
from oldgrowth import WorldError
from oldgrowth.systems.jobs import Resource, Term, reporting
from oldgrowth.systems.jobs.attributes import types_of
from oldgrowth.systems.jobs.reporting import Art, Deed, Event, Newspaper, Poem
from oldgrowth.testing import Simulation
from tests.oldgrowth.systems.jobs.village import ANN, FARM, GATHER, job, write_jobs


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{GATHER}'


SAVED = {
    "bom": GATHER.encode("utf-8-sig"),
    "utf-16": declared("UTF-16").encode("utf-16"),
    "utf-16 that still says utf-8": declared("UTF-8").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + GATHER.encode("utf-16-be"),
    "utf-8 that still says utf-16": declared("utf-16").encode(),
    "latin-1": declared("ISO-8859-1").encode("latin-1"),
    "windows-1252": declared("windows-1252").encode("cp1252"),
    "windows-1252, undeclared": GATHER.encode("cp1252"),
    "crlf": GATHER.replace("\n", "\r\n"),
    "comments": f"<!-- <job> -->{GATHER.replace('<fsm>', '<fsm><!-- and then -->')}",
    "blank line before the declaration": f"\n{declared('UTF-8')}",
    "pasted from a web page": GATHER.replace("  ", "\xa0 ").replace(" subline", "\n\xa0\xa0subline"),
    "spelt-out numbers": GATHER.replace('"30"', '" 30.0 "').replace('"-0.1"', '"\u2212.1"'),
    "in a list": f'<jobs xmlns:xsi="x" xsi:noNamespaceSchemaLocation="jobs.xsd">{GATHER}</jobs>',
    "doctype": f"<!DOCTYPE job>{GATHER}",
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_means_the_same_however_an_editor_saved_it(village, saved):
    town = village(saved, *FARM, ANN)
    assert "Gather [offered]: utility 28 " in town.thoughts()
    town.wait(220)
    assert "Ann Strips berry bush\n  Café Reopens" in town.do("bubba", "read newspaper").text


MISTAKES = [
    ("</fsm>", "", "23: malformed XML: mismatched tag; <fsm> on line 9 is not closed"),
    ("Café", "Tom & Jerry", "17: malformed XML"),
    ("<harvest", "<harvst", "11: <fsm> has no element <harvst>. Did you mean 'harvest'?"),
    ("<requires_stockpile", "<require_stockpile", "4: <job> has no element <require_stockpile>. Did you mean 'requires_stockpile'?"),
    ('<wait ticks="100"/>', '<need name="hunger"/>', "12: <fsm> has no element <need>. It belongs directly in <utility>."),
    ('weight="30"', 'wieght="30"', "6: 'wieght' of <base_job_utility>: there is no such attribute. Did you mean 'weight'?"),
    ("display_name", "displayname", "2: 'displayname' of <job>: there is no such attribute. Did you mean 'display_name'?"),
    ('<walk_to tag="barn"', '<walk_to tag="bran"', "13: 'tag' of <walk_to>: the tag 'bran' is not declared. Did you mean 'barn'?"),
    ("Strips #TAG bush#", "Strips #TAG bsh#", "17: 'headline' of <newspaper>: the tag 'bsh' is not declared. Did you mean 'bush'?"),
    ("[CITIZEN] Strips", "[CITZEN] Strips", "17: 'headline' of <newspaper>: [CITZEN] cannot be filled in"),
    ('weight="30"', 'weight="1,5"', "6: 'weight' of <base_job_utility>: '1,5' is not a number"),
    ('weight="30"', 'weight="nan"', "6: 'weight' of <base_job_utility>: 'nan' is not a number"),
    ('weight="30"', 'weight="1e999"', "6: 'weight' of <base_job_utility>: a number may be 1,000,000 at most"),
    ('<wait ticks="100"', '<wait ticks="-1.5"', "12: 'ticks' of <wait>: it must be 0 or more"),
    ('flag="BERRIES"', 'amount="1.5"', "3: 'amount' of <requires_resource_source>: it must be a whole number"),
    ('<wait ticks="100"', "<wait", "12: <wait> needs 'ticks'"),
    ('<wait ticks="100"', '<use verb="fel" tag="bush"', "12: <use>: there is no verb 'fel' for a citizen. Did you mean 'fell'?"),
    ('<wait ticks="100"', '<use verb="fell"', "12: <use>: the verb 'fell' needs 'tree'"),
    ('<wait ticks="100"', '<use line="@destroy barn"', "12: <use>: '@destroy barn' is not for a citizen to type"),
    ('<wait ticks="100"', '<make kind="beries"', "12: 'kind' of <make>: there is no kind 'beries'. Did you mean 'berries'?"),
    ('<wait ticks="100"', '<relieve need="hungr"', "12: 'need' of <relieve>: there is no need 'hungr'. Did you mean 'hunger'?"),
    ('<wait ticks="100"/>', "wait a bit", "12: <fsm> holds loose text"),
    ('importance="1"', 'importance="99"', "16: <event>: importance must be from 0 to 20"),
    ("</job>", '</job><deed verb="fel"/>', "23: there is no verb 'fel'. Did you mean 'fell'?"),
    (GATHER, " \n", "1: the file is empty"),
    (GATHER, '<!DOCTYPE job [<!ENTITY a "aa">]><job name="&a;"/>', "1: a job file may not declare entities"),
    (GATHER, "<job>" * 5_000, "1: <job> is nested too deep"),
]  # fmt: skip


@pytest.mark.parametrize(("right", "wrong", "complaint"), MISTAKES, ids=[m[1][:30] for m in MISTAKES])
def test_a_mistake_is_reported_once_with_its_file_and_line(tmp_path, right, wrong, complaint):
    with pytest.raises(WorldError) as refused:
        Simulation(write_jobs(tmp_path, GATHER.replace(right, wrong)))
    assert f"jobs/work.xml:{complaint}" in str(refused.value)
    assert str(refused.value).count("jobs/work.xml") == 1


def test_a_file_that_is_not_text_is_named(tmp_path):
    with pytest.raises(WorldError, match=r"work\.xml:1: it is not text .* save it as UTF-8"):
        Simulation(write_jobs(tmp_path, b"<job \x81>"))


def test_a_duplicate_job_names_both_places(tmp_path):
    with pytest.raises(
        WorldError, match=r"jobs/zoo\.xml:1: .*'gather' is already declared at jobs/work\.xml:2"
    ):
        Simulation(write_jobs(tmp_path, GATHER, zoo=job("gather")))


def test_many_jobs_may_stand_side_by_side_in_a_file(village):
    town = village(job("Sing") + job("Dance", utility=2), ANN)
    assert town.job_after(1) == "Dance"
    assert "You can post: Sing or Dance." in town.do("bubba", "blackboard").text


def test_a_running_world_keeps_its_old_jobs_when_a_file_is_broken(village):
    town = village(GATHER, *FARM, ANN)
    town.wait(50)
    with pytest.raises(WorldError, match="harvst"):
        town.reload(write_jobs(town.folder, GATHER.replace("<harvest", "<harvst")))
    town.wait(170)
    assert town.kinds_in("barn") == ["berries"]


def test_a_job_goes_on_under_new_weights_but_not_under_new_steps(village):
    town = village(GATHER, *FARM, ANN)
    town.wait(50)
    town.reload(write_jobs(town.folder, GATHER.replace('"30"', '"31"')))
    town.wait(70)
    assert "give_up" not in town.verbs()
    town.reload(write_jobs(town.folder, job("Gather")))
    town.wait(40)
    assert town.verbs()[-2:] == ["give_up", "begin"]
    assert town.find("bush").get("claimed_by") is None
    assert town.kinds_in("ann") == ["berries"]


OWN_ELEMENTS = """
    from oldgrowth.systems.jobs import Requirement, Resource, Step, Tag, Term, element

    @element(world)
    class RequiresRank(Requirement):
        at_least: int

        def unmet(self, mind):
            return None if mind.citizen.get("rank", 0) >= self.at_least else "too junior"

    @element(world)
    class RequiresRedThing(Resource):
        def fits(self, thing, mind):
            return thing.get("colour") == "red"

    @element(world)
    class Heaviness(Term):
        def value(self, mind, thing):
            return thing.weight

    @element(world)
    class Polish(Step):
        tag: Tag
        rubs: int = 1

        def advance(self, work):
            work.thing(self.tag).shine = 6 // (self.rubs - work.phase or self.rubs)
            return 5 if work.phase < self.rubs else None
"""
POLISH = job(
    "Polish",
    '<requires_rank at_least="2"/><requires_red_thing tag="it"/>',
    terms='<heaviness tag="it"/>',
    steps='<polish tag="it" rubs="3"/>',
    heading='cooldown_hours="9"',
)
BALLS = [
    f"ball as {c}{kg} at field#1001,1000 colour={c} weight={kg}"
    for c, kg in (("red", 1), ("red", 4), ("blue", 9))
]


def test_a_world_adds_its_own_requirements_terms_and_steps(village):
    town = village(POLISH, ANN, *BALLS, rules=OWN_ELEMENTS)
    assert "Polish: invalid: too junior" in town.thoughts()
    town.build("@set ann rank=2")
    assert "+4  heaviness it" in town.thoughts()
    shines = [(town.wait(ticks), town.find("red4").shine)[1] for ticks in (1, 5, 5)]
    assert shines == [2, 3, 6]
    assert town.job_after(5) == ""


def test_a_step_that_crashes_changes_nothing_and_frees_the_citizen_for_other_work(village):
    xml = POLISH.replace('rubs="3"', 'rubs="0"') + job("Rest", utility=-1)
    town = village(xml, f"{ANN} rank=2", *BALLS, rules=OWN_ELEMENTS, allow_crashes=True)
    assert town.job_after(20) == "Rest"
    assert town.verbs("error") == ["begin"]
    assert town.find("red4").get("claimed_by") is None


def test_the_manual_has_a_row_for_every_element_with_all_of_its_attributes():
    rows = (Path(oldgrowth.__file__).parent.parent / "docs" / "jobs.md").read_text().splitlines()
    contributed = Simulation("sandbox")._engine.scope.rulebook.contributions("jobs")
    elements = [each for each, _ in contributed if isinstance(each, type)]
    assert len(elements) > 30
    for cls in (*elements, Event, Deed, Newspaper, Poem, Art, reporting.Element):
        [row] = [row for row in rows if row.startswith(f"| `<{cls.element_name}>` |")]
        shared = {key for base in (Resource, Term) if issubclass(cls, base) for key in types_of(base)}
        assert [key for key in types_of(cls) if key not in shared and f"`{key.rstrip('_')}`" not in row] == []


def test_times_and_distances_may_have_a_point(village):
    steps = '<wait ticks="1.5"/><relieve need="hunger" amount="2.5"/><make kind="ball"/>'
    near = '<requires_stockpile within="10.5"/>'
    town = village(job("Mint", near, steps=steps, heading='cooldown_hours="1.5"'), *FARM, ANN)
    town.wait(2)
    assert town.kinds_in("ann") == []
    town.wait(1)
    assert (town.kinds_in("ann"), town.find("ann").avoids) == (["ball"], {"Mint": 3 + 90})


@pytest.mark.parametrize(("base", "method"), [("Term", "value"), ("Step", "advance")])
def test_an_element_that_lacks_its_method_is_reported_on_loading(tmp_path, base, method):
    rules = f"from oldgrowth.systems.jobs import *\n@element(world)\nclass Idle({base}): pass"
    with pytest.raises(WorldError, match=rf"world\.py:\d+: <idle> needs a method {method}"):
        Simulation(write_jobs(tmp_path, GATHER, rules))
