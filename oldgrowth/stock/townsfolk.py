"""Citizens, what they gather and make, and what the newspaper says of players unless a world says otherwise."""

from oldgrowth import Act, Entity, Move, Physical, System, Trait
from oldgrowth.systems import chronicle, jobs
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.combat import Mortal
from oldgrowth.systems.containers import Container
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.jobs import Citizen, Source, Stockpile
from oldgrowth.systems.jobs.citizens import alarm
from oldgrowth.systems.jobs.reading import report_by_default

system = System("townsfolk")
system.use(jobs.system, chronicle.system)

_FORENAMES = "Abel Bertha Clem Dorcas Enoch Freda Gideon Hetty Ivo Jemima Lemuel Mabel Noll Prue Silas Tib"
_SURNAMES = "Ambler Bunce Cobb Dimmock Fettle Gannet Huckle Jessop Lumley Mudge Nokes Pargeter Quill Tuckett"


class NamedAtBirth(Trait):
    """One that is made with no name is given something to be called by."""

    def gained(self, act: Act, entity: Entity) -> None:
        if ":" in entity.name and not entity.get("title"):
            entity.title = " ".join(act.random.choice(names.split()) for names in (_FORENAMES, _SURNAMES))


class StockpileHeap(Container):
    """Bears any weight, and so does not weigh all that it holds for each thing that is added."""

    def consider(self, act: Act, entity: Entity, move: Move) -> None:
        if not entity.open:
            super().consider(act, entity, move)


@system.offer("blaze", Citizen)
def notice_being_alight(act: Act, citizen: Entity) -> None:
    alarm(citizen, "heat", citizen)


system.kind("citizen", Citizen, NamedAtBirth, Physical, Mortal, height=1.7, width=0.5, weight=70)
system.kind(
    "berry_bush",
    Physical,
    Fixed,
    Flammable,
    Source,
    height=1,
    width=1,
    depth=1,
    weight=30,
    type="plant",
    flags=["BERRIES"],
    yields="berries",
    description="Low, thorny and generous.",
)
system.amend("food", type="food")
system.amend("log", type="timber")
system.kind("berries", extends="food", noun="handful of berries", plural="handfuls of berries", weight=0.1)
system.kind("stockpile", Physical, Fixed, StockpileHeap, Stockpile, height=0.4, width=2, depth=2, weight=100)
system.kind("poem", Physical, Flammable, type="poem", weight=0.01)
system.kind(
    "artwork",
    Physical,
    Flammable,
    type="art",
    noun="work of art",
    plural="works of art",
    aliases=["painting", "picture"],
    height=0.6,
    weight=3,
)

_DEEDS = """
<deed verb="fell">
  <event importance="4" longevity="3">
    <newspaper headline="[CITIZEN] Fells Tree" subline="It Had Been Standing There for Years, Say Neighbours"
               norton="about the #TAG tree# that [CITIZEN] cut down, and which I had been meaning to look at"/>
    <newspaper headline="Tree Comes Off Worse in Meeting With [CITIZEN]" subline="Squirrels Seek Lodgings"
               norton="about [CITIZEN], who has let a quantity of sky into the wood without asking anyone"/>
    <newspaper headline="[CITIZEN] Lays Forest Giant Low" subline="Those Nearby Confirm That It Made a Sound"
               norton="about the crash with which [CITIZEN] saw fit to fell a #TAG tree# during my nap"/>
    <poem type="mourning a #TAG tree# felled by [CITIZEN]"/>
    <art type="the felling of a #TAG tree# by [CITIZEN]"/>
    <element name="#TAG tree#"/> <element name="axe"/> <element name="[CITIZEN]"/>
  </event>
</deed>
<deed verb="dig">
  <event importance="3" longevity="2">
    <newspaper headline="[CITIZEN] Digs Hole" subline="Authorities Looking Into It"
               norton="about the hole dug by [CITIZEN], with which I am now closely acquainted"/>
    <newspaper headline="New Hole Opened by [CITIZEN]" subline="Nothing in It, Say Critics"
               norton="about [CITIZEN], who has taken some of the ground and put it beside the rest"/>
    <poem type="upon a hole dug by [CITIZEN]"/>
    <art type="the digging of a hole by [CITIZEN]"/>
    <element name="hole"/> <element name="[CITIZEN]"/>
  </event>
</deed>
<deed verb="burn">
  <event importance="5" longevity="4">
    <newspaper headline="[CITIZEN] in Blaze Drama" subline="Ash Declines to Comment"
               norton="about the #TAG fuel# that [CITIZEN] set alight, upwind of my washing"/>
    <poem type="on the burning of a #TAG fuel# by [CITIZEN]"/>
    <art type="[CITIZEN] putting a #TAG fuel# to the torch"/>
    <element name="flames" plural="1"/> <element name="[CITIZEN]"/>
  </event>
</deed>
<deed verb="hit">
  <event importance="5" longevity="4">
    <newspaper headline="[CITIZEN] Strikes #TAG foe#" subline="Words Had Apparently Run Out"
               norton="about the blow that [CITIZEN] dealt #TAG foe#, which was both brutal and badly timed"/>
    <poem type="deploring the blow that [CITIZEN] dealt #TAG foe#"/>
    <art type="[CITIZEN] setting upon #TAG foe#"/>
    <element name="[CITIZEN]"/> <element name="#TAG foe#"/>
  </event>
</deed>
<deed verb="hit" destroys="foe">
  <event importance="10" longevity="30">
    <newspaper headline="#TAG foe# Slain by [CITIZEN]" subline="Doors Are Bolted; Even the Rooks Are Quiet"
               norton="about the killing of #TAG foe# by [CITIZEN], which for once leaves me with little to say"/>
    <poem type="in memory of #TAG foe#, slain by [CITIZEN]"/>
    <art type="the death of #TAG foe# at the hands of [CITIZEN]"/>
    <element name="#TAG foe#"/> <element name="grave"/>
  </event>
</deed>
"""
report_by_default(system, _DEEDS)
