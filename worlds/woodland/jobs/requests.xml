<?xml version="1.0" encoding="UTF-8"?>
<!-- Done only when somebody posts them: `post ring the bell`. -->
<jobs>
  <job name="Ring the Bell" display_name="Ringing the bell" posted="1">
    <requires_place name="gatehouse" tag="belfry"/>
    <utility>
      <base_job_utility weight="55"/>
    </utility>
    <fsm>
      <walk_to tag="belfry"/>
      <announce text="[CITIZEN] hauls on the bell rope, and is carried some way up by it." ticks="3"/>
    </fsm>
    <event importance="4" longevity="1">
      <newspaper headline="Bell Rung by [CITIZEN]" subline="Nobody Sure for Whom"
                 norton="about the bell, on hearing which I buried my spoons, and now cannot find them"/>
      <poem type="on the ringing of the bell by [CITIZEN]"/>
      <element name="bell"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Throw a Party" display_name="Making merry" posted="1">
    <requires_item kind="cask" having="portions" shared="1" tag="cask"/>
    <utility>
      <base_job_utility weight="55"/>
      <preference tag="cask" weight="5"/>
    </utility>
    <fsm>
      <walk_to tag="cask"/>
      <use verb="drink" tag="cask"/>
      <announce text="[CITIZEN] climbs on to the furniture, and sings." ticks="10"/>
      <wait ticks="60"/>
    </fsm>
    <event importance="6" longevity="3">
      <newspaper headline="Revels at Green Man" subline="[CITIZEN] Asks to Be Told What Happened"
                 norton="about the disgraceful party given by [CITIZEN], to which I was not invited"/>
      <poem type="on what can be pieced together of [CITIZEN]'s party"/>
      <art type="[CITIZEN] dancing on a #TAG cask#"/>
      <element name="[CITIZEN]"/> <element name="#TAG cask#"/>
    </event>
  </job>

  <job name="Fell a Tree" display_name="Felling to order" posted="1">
    <requires_item trait="chops" at="timber-yard" tag="axe"/>
    <requires_item kind="tree" at="woodlot" within="40" tag="tree"/>
    <utility>
      <base_job_utility weight="55"/>
    </utility>
    <fsm>
      <carry tag="axe"/>
      <walk_to tag="tree"/>
      <use verb="fell" tag="tree" ticks="30"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="Tree Felled on Request" subline="[CITIZEN] Did Not Ask What It Had Done"
                 norton="about [CITIZEN], who will apparently cut down anything for anybody"/>
      <element name="#TAG tree#"/> <element name="[CITIZEN]"/>
    </event>
  </job>
</jobs>
