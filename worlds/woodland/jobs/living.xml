<?xml version="1.0" encoding="UTF-8"?>
<!-- What every citizen does for itself. A day's work is worth 30 to 50, and these are weighed against that. -->
<jobs>
  <job name="Eat" display_name="Having a bite" personal="1" mandatory_eval="1">
    <requires_need name="hunger" at_least="50"/>
    <requires_item type="food" tag="meal" within="60"/>
    <utility>
      <base_job_utility weight="-15"/>
      <need name="hunger"/>
      <distance_from tag="meal" weight="-0.05"/>
      <preference tag="meal" weight="4"/>
    </utility>
    <fsm>
      <eat tag="meal"/>
    </fsm>
  </job>

  <!-- Bed would otherwise win, and the night is long. -->
  <job name="Have Supper" display_name="Having a little something" personal="1">
    <requires_time from="21" until="4"/>
    <requires_need name="hunger" at_least="50"/>
    <requires_item type="food" tag="meal" within="250"/>
    <utility>
      <base_job_utility weight="110"/>
    </utility>
    <fsm>
      <eat tag="meal"/>
    </fsm>
  </job>

  <job name="Forage" display_name="Eating straight off the bush" personal="1" mandatory_eval="1">
    <requires_need name="hunger" at_least="85"/>
    <requires_resource_source flag="BERRIES" amount="2" tag="bush"/>
    <utility>
      <base_job_utility weight="-30"/>
      <need name="hunger"/>
      <distance_from tag="bush" weight="-0.01"/>
    </utility>
    <fsm>
      <walk_to tag="bush"/>
      <harvest tag="bush" makes="meal"/>
      <eat tag="meal"/>
    </fsm>
    <event importance="7" longevity="2">
      <newspaper headline="Shelves Bare: [CITIZEN] Reduced to Grazing" subline="Mayor Urges Calm, and Has a Sandwich"
                 norton="about the want of food, which has driven [CITIZEN] to eat a hedge in plain view"/>
      <poem type="on the great hunger of [CITIZEN]"/>
      <element name="[CITIZEN]"/> <element name="empty shelves" plural="1"/>
    </event>
  </job>

  <job name="Sleep" display_name="Sleeping" personal="1">
    <requires_time from="21" until="4"/>
    <requires_need name="fatigue" at_least="30"/>
    <requires_place name="long-house" tag="bed"/>
    <utility>
      <base_job_utility weight="40"/>
      <need name="fatigue" weight="0.6"/>
    </utility>
    <fsm>
      <walk_to tag="bed"/>
      <sleep hours="9"/>
    </fsm>
  </job>

  <!-- The gin is nearer, and the whisky better. -->
  <job name="Visit the Pub" display_name="Putting the world to rights" personal="1" cooldown_hours="30">
    <requires_time from="18" until="21"/>
    <requires_item kind="cask" having="portions" shared="1" tag="cask" within="80"/>
    <utility>
      <base_job_utility weight="20"/>
      <need name="thirst" weight="0.3"/>
      <quality tag="cask" weight="2"/>
      <distance_from tag="cask" weight="-0.3"/>
      <distance_from tag="cask" weight="-0.3" personality="lazy"/>
      <preference tag="cask" weight="5"/>
    </utility>
    <fsm>
      <walk_to tag="cask"/>
      <use verb="drink" tag="cask"/>
      <wait ticks="150"/>
    </fsm>
  </job>

  <job name="Drink Water" display_name="Resorting to water" personal="1">
    <requires_need name="thirst" at_least="75"/>
    <requires_place name="pump" tag="pump"/>
    <utility>
      <need name="thirst" weight="0.6"/>
    </utility>
    <fsm>
      <walk_to tag="pump"/>
      <announce text="[CITIZEN] drinks from the pump, and shudders."/>
      <relieve need="thirst"/>
    </fsm>
  </job>

  <job name="Loiter" display_name="Watching other people work" personal="1" cooldown_hours="14">
    <requires_time from="7" until="17"/>
    <requires_place name="square" tag="square"/>
    <utility>
      <base_job_utility weight="-5"/>
      <personality name="lazy" weight="37"/>
    </utility>
    <fsm>
      <walk_to tag="square"/>
      <wait ticks="150"/>
    </fsm>
  </job>

  <job name="Gossip" display_name="Passing on what was told in confidence" personal="1" cooldown_hours="70">
    <requires_time from="9" until="18"/>
    <requires_item kind="citizen" shared="1" tag="crony" within="5"/>
    <utility>
      <base_job_utility weight="-4"/>
      <whim tag="crony"/>
    </utility>
    <fsm>
      <announce text="[CITIZEN] tells #TAG crony# something that is not to go any further."/>
      <wait ticks="60"/>
    </fsm>
  </job>

  <job name="Flee the Flames" display_name="Running for the pond" personal="1">
    <requires_alarm cause="heat"/>
    <requires_place name="stew-pond" tag="pond"/>
    <utility>
      <base_job_utility weight="500"/>
    </utility>
    <fsm>
      <announce text="[CITIZEN] shrieks, and runs for the pond."/>
      <walk_to tag="pond"/>
      <wait ticks="30"/>
    </fsm>
    <event importance="8" longevity="6">
      <newspaper headline="[CITIZEN] Singed" subline="Carp Report Sudden Rise in Temperature"
                 norton="about [CITIZEN], who went past my window smoking, in a street where it is forbidden"/>
      <poem type="on the scorching of [CITIZEN]"/>
      <art type="[CITIZEN] entering the pond at speed"/>
      <element name="[CITIZEN]"/> <element name="flames" plural="1"/> <element name="pond"/>
    </event>
  </job>

  <job name="Run for the Watch" display_name="Running for help" personal="1">
    <requires_alarm cause="blow" tag="brute"/>
    <requires_place name="gatehouse" tag="refuge"/>
    <utility>
      <base_job_utility weight="500"/>
    </utility>
    <fsm>
      <announce text="[CITIZEN] cries murder, and bolts."/>
      <walk_to tag="refuge"/>
      <wait ticks="20"/>
    </fsm>
  </job>

  <job name="Hit Back" display_name="Settling a score" personal="1">
    <requires_personality name="brave"/>
    <requires_alarm cause="blow" tag="brute"/>
    <utility>
      <base_job_utility weight="600"/>
    </utility>
    <fsm>
      <use verb="hit" tag="brute"/>
    </fsm>
    <event importance="7" longevity="5">
      <newspaper headline="[CITIZEN] Returns Blow to #TAG brute#" subline="With Interest"
                 norton="about the brawl between [CITIZEN] and #TAG brute#, on which I lost a shilling"/>
      <art type="[CITIZEN] answering #TAG brute# in kind"/>
      <element name="[CITIZEN]"/> <element name="#TAG brute#"/>
    </event>
  </job>
</jobs>
