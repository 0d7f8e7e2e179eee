<job name="Pick Berries">
  <requires_resource_source flag="BERRIES" tag="crop"/>
  <utility><base_job_utility weight="30"/></utility>
  <fsm>
    <walk_to tag="crop"/>
    <harvest tag="crop" ticks="45"/>
  </fsm>
  <event importance="2" longevity="30">
    <newspaper headline="[CITIZEN] Picks Berries" subline="Again" norton="about the #TAG crop#"/>
  </event>
</job>
