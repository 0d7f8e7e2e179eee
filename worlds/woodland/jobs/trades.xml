<?xml version="1.0" encoding="UTF-8"?>
<!-- The work that feeds the town. Each job stops when its stockpile has enough, so nothing piles up. -->
<jobs>
  <job name="Pick Berries" display_name="Out after berries" cooldown_hours="12">
    <requires_time from="7" until="16"/>
    <requires_season name="spring summer autumn"/>
    <requires_stockpile type="food" at="square" amount="3" below="4" tag="stall"/>
    <requires_resource_source type="plant" flag="BERRIES" amount="3" tag="bush"/>
    <utility>
      <base_job_utility weight="30"/>
      <shortage tag="stall" weight="15"/>
      <distance_from tag="bush" weight="-0.02"/>
    </utility>
    <fsm>
      <walk_to tag="bush"/>
      <harvest tag="bush" ticks="150"/>
      <walk_to tag="stall"/>
      <drop_item_in_stockpile tag="stall"/>
    </fsm>
    <event importance="1" longevity="1">
      <newspaper headline="Wasp Disputes [CITIZEN]'s Claim to Bush" subline="Talks Break Down; Ear Swells Up"
                 norton="about the basket of [CITIZEN], which has dripped on the only clean cobble"/>
      <newspaper headline="Best Berries Just Out of Reach, Reports [CITIZEN]" subline="Same as Last Year"
                 norton="about [CITIZEN], who was dragged through a hedge backwards and looks no different"/>
      <newspaper headline="Jam Feared" subline="[CITIZEN] Has Been Seen With Another Basket"
                 norton="about the berries of [CITIZEN], which are smaller than when I was smaller"/>
      <newspaper headline="[CITIZEN] Returns With Berries" subline="Purple Chin Suggests There Were More"
                 norton="about [CITIZEN], who has been taking berries that the birds were relying on"/>
      <newspaper headline="Bush Yields to [CITIZEN]" subline="Both Sides Scratched"
                 norton="about the stooping that [CITIZEN] does among the bushes, facing away from my house"/>
      <newspaper headline="Berries Still Growing on Bushes, Finds [CITIZEN]" subline="Inquiry Continues Tomorrow"
                 norton="about a pip, supplied by [CITIZEN], which is with me yet"/>
      <poem type="on [CITIZEN] among the brambles"/>
      <art type="[CITIZEN] at grips with a #TAG bush#"/>
      <element name="berries" plural="1"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Reap Barley" display_name="Reaping" cooldown_hours="24">
    <requires_time from="7" until="15"/>
    <requires_season name="summer autumn"/>
    <requires_stockpile type="grain" at="bakehouse" amount="4" below="60" tag="bin"/>
    <requires_resource_source flag="BARLEY" amount="4" tag="strip"/>
    <utility>
      <base_job_utility weight="33"/>
      <shortage tag="bin" weight="15"/>
      <distance_from tag="strip" weight="-0.02"/>
    </utility>
    <fsm>
      <walk_to tag="strip"/>
      <harvest tag="strip" ticks="240"/>
      <walk_to tag="bin"/>
      <drop_item_in_stockpile tag="bin"/>
    </fsm>
    <event importance="2" longevity="1">
      <newspaper headline="Mouse Loses Everything" subline="[CITIZEN] Sorry, but Points to Best-Laid Plans"
                 norton="about the scarecrow, which [CITIZEN] has dressed in a manner very like mine"/>
      <newspaper headline="Harvest Too Wet, Too Dry" subline="[CITIZEN] Cannot Recall a Worse, or a Different"
                 norton="about the straw that [CITIZEN] dropped at my gate, which is the last"/>
      <newspaper headline="[CITIZEN] Reaps What Somebody Sowed" subline="Proverb Under Review"
                 norton="about the chaff that [CITIZEN] has let loose, most of which is in my moustache"/>
      <newspaper headline="Barley Cut Down in Its Prime" subline="[CITIZEN] Seen Leaving Field With Blade"
                 norton="about the harvest song of [CITIZEN], and in particular its fourth verse"/>
      <poem type="on the bringing in of the barley by [CITIZEN]"/>
      <art type="[CITIZEN] up to the waist in barley"/>
      <element name="sheaves" plural="1"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Bake Bread" display_name="Baking" cooldown_hours="12">
    <requires_time from="5" until="15"/>
    <requires_stockpile type="food" at="bakehouse" amount="3" below="4" tag="rack"/>
    <requires_item kind="log" at="timber-yard" tag="fuel"/>
    <requires_item kind="sheaf" tag="grain" within="80"/>
    <utility>
      <base_job_utility weight="35"/>
      <shortage tag="rack" weight="15"/>
    </utility>
    <fsm>
      <carry tag="fuel"/>
      <carry tag="grain"/>
      <walk_to tag="rack"/>
      <make kind="loaf" count="3" from="fuel grain" ticks="180"/>
      <drop_item_in_stockpile tag="rack"/>
    </fsm>
    <event importance="1.5" longevity="1">
      <newspaper headline="Currant Found in Loaf" subline="[CITIZEN] Very Much Hopes So"
                 norton="about [CITIZEN]'s dozen, which I have counted twice, and is three"/>
      <newspaper headline="Bread Sells Like Hot Cakes" subline="Cakes Consult Solicitor; [CITIZEN] Named"
                 norton="about the flour on [CITIZEN], whom I took for my late aunt"/>
      <newspaper headline="Bread Rises; [CITIZEN] Takes Credit" subline="Yeast Unavailable for Comment"
                 norton="about the smell of [CITIZEN]'s baking, which comes into my house uninvited"/>
      <newspaper headline="[CITIZEN] Bakes Three Loaves" subline="Two for Eating, One for the Wall"
                 norton="about a crust of [CITIZEN]'s making, and the tooth that I enclose"/>
      <newspaper headline="Dough Beaten in Bakehouse" subline="It Needed It, Says [CITIZEN]"
                 norton="about the holes in [CITIZEN]'s bread, for which I am charged the same as for the rest"/>
      <poem type="in praise of a loaf by [CITIZEN]"/>
      <art type="[CITIZEN] drawing bread from the oven"/>
      <element name="loaves" plural="1"/> <element name="oven"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Catch Carp" display_name="Fishing, or asleep" cooldown_hours="12">
    <requires_time from="6" until="15"/>
    <requires_stockpile type="food" at="garden" amount="2" below="4" tag="smokehouse"/>
    <requires_resource_source flag="FISH" amount="2" tag="pond"/>
    <utility>
      <base_job_utility weight="30"/>
      <shortage tag="smokehouse" weight="15"/>
    </utility>
    <fsm>
      <walk_to tag="pond"/>
      <harvest tag="pond" ticks="240"/>
      <drop_item_in_stockpile tag="smokehouse"/>
    </fsm>
    <event importance="1.5" longevity="1">
      <newspaper headline="[CITIZEN] Lands Boot" subline="Hopes for the Other by Friday"
                 norton="about my boot, which [CITIZEN] has caught, smoked and offered to sell me"/>
      <newspaper headline="Worm Dies a Hero" subline="[CITIZEN] to Say a Few Words at Supper"
                 norton="about the silence that [CITIZEN] keeps by the pond, which is pointed"/>
      <newspaper headline="Carp Caught Napping" subline="So Was [CITIZEN], but Woke First"
                 norton="about a fish from [CITIZEN] that had more bones than it could possibly have needed"/>
      <newspaper headline="[CITIZEN] Outwits Carp" subline="Contest Described as Close"
                 norton="about [CITIZEN], who sits by a pond all day and has the face to call it work"/>
      <newspaper headline="Enormous Fish Escapes [CITIZEN]" subline="Has Grown a Foot Since Lunchtime"
                 norton="about the arms of [CITIZEN], which block the whole street when describing a fish"/>
      <newspaper headline="Two Missing From Pond" subline="[CITIZEN] Helping Smokehouse With Its Inquiries"
                 norton="about a carp taken by [CITIZEN], with which I was on nodding terms"/>
      <poem type="on the duel between [CITIZEN] and a carp"/>
      <art type="a carp being reasoned with by [CITIZEN]"/>
      <element name="carp"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Cut Timber" display_name="Woodcutting" cooldown_hours="24">
    <requires_time from="7" until="14"/>
    <requires_stockpile type="timber" at="timber-yard" amount="3" below="3" tag="woodpile"/>
    <requires_item trait="chops" at="timber-yard" tag="axe"/>
    <requires_item kind="tree" at="woodlot" within="40" tag="tree"/>
    <utility>
      <base_job_utility weight="45"/>
      <shortage tag="woodpile" weight="15"/>
    </utility>
    <fsm>
      <carry tag="axe"/>
      <walk_to tag="tree"/>
      <use verb="fell" tag="tree" ticks="90"/>
      <use verb="cut" tag="tree" ticks="90" makes="logs"/>
      <carry tag="logs"/>
      <walk_to tag="woodpile"/>
      <drop_item_in_stockpile tag="woodpile"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="[CITIZEN] Counts Rings, Apologises" subline="Tree Was Older Than the Town Charter"
                 norton="about the woodpile, which [CITIZEN] stacks in a way that I can only call foreign"/>
      <newspaper headline="[CITIZEN] Turns One Tree Into Three Logs" subline="Unable to Turn Them Back"
                 norton="about [CITIZEN], who shouts 'Timber' as though we could not see what it was"/>
      <newspaper headline="Tree Falls Roughly Where [CITIZEN] Intended" subline="Hat Not Expected to Recover"
                 norton="about the view, of which [CITIZEN] has left me far more than I care for"/>
      <newspaper headline="Owl Evicted" subline="[CITIZEN] Says It Was Given Notice"
                 norton="about an owl, made homeless by [CITIZEN], which is now in my wardrobe"/>
      <poem type="mourning a tree that met [CITIZEN]"/>
      <art type="[CITIZEN] laying low a #TAG tree#"/>
      <element name="#TAG tree#"/> <element name="axe"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <!-- Only the woodlot is replanted. What players fell elsewhere stays as they left it. -->
  <job name="Plant a Sapling" display_name="Planting" cooldown_hours="24">
    <requires_time from="8" until="15"/>
    <requires_season name="spring summer autumn"/>
    <requires_bare_stump at="woodlot" within="40" tag="stump"/>
    <utility>
      <base_job_utility weight="30"/>
    </utility>
    <fsm>
      <walk_to tag="stump"/>
      <use verb="plant" tag="stump" ticks="60"/>
      <wait ticks="30"/>
    </fsm>
    <event importance="2" longevity="2">
      <newspaper headline="[CITIZEN] Plants Tree" subline="Shade Expected Eventually"
                 norton="about the sapling put in by [CITIZEN], which in forty years will block my light"/>
      <newspaper headline="Stick Put in Ground by [CITIZEN]" subline="Deer Invited to Stay Away"
                 norton="about [CITIZEN], who plants trees in a forest, and will next be watering the river"/>
      <poem type="to a sapling planted by [CITIZEN]"/>
      <art type="[CITIZEN] giving advice to a sapling"/>
      <element name="sapling"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Distil Gin" display_name="Making gin">
    <requires_time from="7" until="16"/>
    <requires_low_cask made_from="berries" tag="cask" within="80"/>
    <requires_item kind="berries" tag="fruit" within="80"/>
    <utility>
      <base_job_utility weight="48"/>
    </utility>
    <fsm>
      <carry tag="fruit"/>
      <walk_to tag="cask"/>
      <use verb="distil" mash="fruit" cask="cask" ticks="120"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="Green Man Now Greener" subline="[CITIZEN]'s Gin Not Ruled Out"
                 norton="about the gin of [CITIZEN], after which I agreed with somebody"/>
      <newspaper headline="Berries Meet Bad End" subline="[CITIZEN] Serves It in Small Glasses"
                 norton="about [CITIZEN]'s gin, which is called mother's ruin, though mother speaks well of it"/>
      <newspaper headline="New Gin Ready, Warns [CITIZEN]" subline="Aged for Nearly an Hour"
                 norton="about [CITIZEN]'s gin, which is a public evil, and weaker than the last lot"/>
      <newspaper headline="Spoon Dissolves at Green Man" subline="[CITIZEN] Declares Batch a Success"
                 norton="about [CITIZEN]'s gin, a drop of which has taken the pattern off my carpet"/>
      <poem type="written shortly after trying [CITIZEN]'s gin"/>
      <element name="gin"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Distil Whisky" display_name="Making whisky">
    <requires_time from="7" until="16"/>
    <requires_low_cask made_from="sheaf" tag="cask" within="80"/>
    <requires_item kind="sheaf" tag="grain" within="80"/>
    <utility>
      <base_job_utility weight="48"/>
    </utility>
    <fsm>
      <carry tag="grain"/>
      <walk_to tag="cask"/>
      <use verb="distil" mash="grain" cask="cask" ticks="180"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="Angels Decline Their Share" subline="[CITIZEN] Not Offended"
                 norton="about the fumes of [CITIZEN]'s still, owing to which my canary now sings bass"/>
      <newspaper headline="Twelve-Year-Old Whisky Made on Tuesday" subline="[CITIZEN] Says It Has Had a Hard Life"
                 norton="about [CITIZEN], who waters the whisky, to the ruin of good water"/>
      <newspaper headline="[CITIZEN] Fills Whisky Cask" subline="Notes of Smoke, Heather and Boot"
                 norton="about the cellar stairs, which since [CITIZEN]'s last batch have been in the wrong order"/>
      <newspaper headline="Good Barley Saved From Becoming Bread" subline="[CITIZEN] Acted Just in Time"
                 norton="about [CITIZEN]'s whisky, which I have tested nightly and still cannot approve"/>
      <art type="[CITIZEN] bent over the still"/>
      <element name="whisky"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Meet the Carrier" display_name="Seeing to the carrier" cooldown_hours="30">
    <requires_time from="8" until="17"/>
    <requires_stockpile type="timber" at="timber-yard" amount="0" tag="woodpile"/>
    <requires_stockpile type="ironmongery" at="square" amount="0" tag="barrow"/>
    <utility>
      <base_job_utility weight="28"/>
    </utility>
    <fsm>
      <walk_to tag="woodpile"/>
      <load_the_cart tag="woodpile"/>
      <walk_to tag="barrow"/>
      <unload_the_cart tag="barrow"/>
      <wait ticks="30"/>
    </fsm>
  </job>

  <job name="Walk the Rounds" display_name="Keeping the peace" cooldown_hours="40">
    <requires_time from="9" until="17"/>
    <requires_place name="garden" tag="garden"/>
    <requires_place name="gatehouse" tag="post"/>
    <utility>
      <base_job_utility weight="25"/>
    </utility>
    <fsm>
      <walk_to tag="garden"/>
      <announce text="[CITIZEN] tells the marrows to move along." ticks="20"/>
      <walk_to tag="post"/>
      <wait ticks="240"/>
    </fsm>
    <event importance="1" longevity="1">
      <newspaper headline="Suspicious Figure Was Shadow of [CITIZEN]" subline="Released at Dusk"
                 norton="about [CITIZEN], who asked who went there, and has known me for thirty years"/>
      <newspaper headline="Gate Found Open" subline="[CITIZEN] Points Out That This Is What It Is For"
                 norton="about the hours, which [CITIZEN] calls out as if they were an achievement"/>
      <newspaper headline="Crime Wave Ends as Spoon Turns Up" subline="[CITIZEN] Had Been Stirring Tea With It"
                 norton="about the truncheon of [CITIZEN], which I have seen used on pastry"/>
      <newspaper headline="No Invasion Again" subline="[CITIZEN] Takes Full Responsibility"
                 norton="about the siege, for which I laid in biscuits, and which [CITIZEN] keeps putting off"/>
      <newspaper headline="All Well, Alleges [CITIZEN]" subline="Wall Still Goes the Whole Way Round"
                 norton="about the absence of crime, which leaves [CITIZEN] free to look at me"/>
      <newspaper headline="Goose Cautioned" subline="[CITIZEN] Expected to Make Full Recovery"
                 norton="about the boots of [CITIZEN], one of which squeaks, so that I lie waiting for the other"/>
      <element name="[CITIZEN]"/>
    </event>
  </job>
</jobs>
