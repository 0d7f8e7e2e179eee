"""A field with job files of a test's own."""

from oldgrowth.testing import Simulation
from tests.support import build, write_world

GATHER = """
<job name="Gather" display_name="Out gathering">
  <requires_resource_source flag="BERRIES" tag="bush"/>
  <requires_stockpile type="food" tag="barn"/>
  <utility>
    <base_job_utility weight="30"/>
    <distance_from tag="bush" weight="-0.1"/>
  </utility>
  <fsm>
    <walk_to tag="bush"/>
    <harvest tag="bush" ticks="100"/>
    <wait ticks="100"/>
    <walk_to tag="barn"/>
    <drop_item_in_stockpile tag="barn"/>
  </fsm>
  <event importance="1" longevity="1">
    <newspaper headline="[CITIZEN] Strips #TAG bush#" subline="Café Reopens" norton="about [CITIZEN]"/>
    <poem type="on [CITIZEN] and a #TAG bush#"/>
    <art type="[CITIZEN] in a #TAG bush#"/>
    <element name="thorns" plural="1"/>
    <element name="[CITIZEN]"/>
  </event>
</job>
"""
FARM = ("berry_bush as bush at field#1020,1000", "stockpile as barn at field#990,1000 type=food")
ANN = "citizen as ann at field#1000,1000"


def job(name, inner="", utility=1, steps='<wait ticks="500"/>', terms="", heading=""):
    scores = f'<utility><base_job_utility weight="{utility}"/>{terms}</utility>'
    return f'<job name="{name}" {heading}>{inner}{scores}<fsm>{steps}</fsm></job>\n'


def write_jobs(folder, xml, rules="", **more_files):
    write_world(folder, rules)
    (folder / "jobs").mkdir(exist_ok=True)
    for name, text in {"work": xml, **more_files}.items():
        (folder / "jobs" / f"{name}.xml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


class Village(Simulation):
    def __init__(self, folder, xml, *things, rules="", **options):
        self.folder, self.events = write_jobs(folder, xml, rules), []
        super().__init__(self.folder, **options)
        self.spawn(*things)

    def _take(self, output):
        self.events += output.events
        return super()._take(output)

    def build(self, *lines):
        build(self, *lines)

    def spawn(self, *things):
        build(self, *(f"@spawn {thing}" for thing in things))

    def job_after(self, ticks, name="ann"):
        self.wait(ticks)
        return self.find(name).job

    def thoughts(self, name="ann"):
        return self.do("admin", f"@think {name}").text

    def kinds_in(self, name):
        return [thing.kind for thing in self.find(name).contents]

    def verbs(self, outcome="done"):
        return [event.verb for event in self.events if event.actor == "ann" and event.outcome == outcome]
