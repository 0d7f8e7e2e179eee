<?xml version="1.0" encoding="UTF-8"?>
<!-- What comes over people now and then, and sells newspapers. -->
<jobs>
  <job name="Quarrel" display_name="Having words" personal="1" cooldown_hours="24">
    <requires_personality name="quarrelsome"/>
    <requires_time from="10" until="18"/>
    <requires_chance one_day_in="16" luck="temper"/>
    <requires_item kind="citizen" tag="neighbour" within="40"/>
    <utility>
      <base_job_utility weight="50"/>
      <whim tag="neighbour"/>
    </utility>
    <fsm>
      <walk_to tag="neighbour"/>
      <announce text="[CITIZEN] tells #TAG neighbour# a few things that have been saved up since last year."/>
      <wait ticks="20"/>
    </fsm>
    <event importance="5" longevity="3">
      <newspaper headline="[CITIZEN] and #TAG neighbour# No Longer Speaking" subline="Both Say So at Length"
                 norton="about the quarrel of [CITIZEN] with #TAG neighbour#, parts of which I could not hear"/>
      <newspaper headline="[CITIZEN] Calls #TAG neighbour# a Turnip" subline="Turnips Demand Apology"
                 norton="about a word that [CITIZEN] used to #TAG neighbour#, and which is not in my dictionary"/>
      <newspaper headline="Borrowed Ladle Row Enters Ninth Year"
                 subline="#TAG neighbour# Denies Ladle; [CITIZEN] Denies Denial"
                 norton="about the ladle disputed by [CITIZEN] and #TAG neighbour#, which I find very handy"/>
      <newspaper headline="#TAG neighbour# Gave [CITIZEN] a Look" subline="Look Has Been Returned"
                 norton="about the feud of [CITIZEN] and #TAG neighbour#, in which I take both sides"/>
      <poem type="on the wrath of [CITIZEN] against #TAG neighbour#"/>
      <art type="[CITIZEN] wagging a finger at #TAG neighbour#"/>
      <element name="[CITIZEN]"/> <element name="#TAG neighbour#"/>
    </event>
  </job>

  <job name="Go Courting" display_name="Courting" personal="1" cooldown_hours="24">
    <requires_personality name="romantic"/>
    <requires_time from="12" until="19"/>
    <requires_chance one_day_in="20" luck="love"/>
    <requires_item kind="citizen" tag="beloved" within="40"/>
    <utility>
      <base_job_utility weight="50"/>
      <whim tag="beloved"/>
    </utility>
    <fsm>
      <walk_to tag="beloved"/>
      <announce text="[CITIZEN] turns crimson, and remarks to #TAG beloved# that it may rain."/>
      <wait ticks="30"/>
    </fsm>
    <event importance="5" longevity="3">
      <newspaper headline="[CITIZEN] Seen Walking Near #TAG beloved#" subline="Hats Are Being Priced"
                 norton="about the sighing of [CITIZEN] over #TAG beloved#, which has blown out my lamp twice"/>
      <newspaper headline="[CITIZEN] Presents #TAG beloved# With Onion" subline="Tears Shed"
                 norton="about [CITIZEN] and #TAG beloved#, who stood on the same flagstone in broad daylight"/>
      <newspaper headline="Serenade Ends in Bucket" subline="[CITIZEN] Encouraged That #TAG beloved# Warmed the Water"
                 norton="about the song that [CITIZEN] meant for #TAG beloved#, and delivered to my window"/>
      <poem type="on the hopeless passion of [CITIZEN] for #TAG beloved#"/>
      <art type="[CITIZEN] on one knee before #TAG beloved#"/>
      <element name="[CITIZEN]"/> <element name="#TAG beloved#"/> <element name="moon"/>
    </event>
  </job>

  <job name="Try the Stone" display_name="Showing off" personal="1" cooldown_hours="24">
    <requires_personality name="strong"/>
    <requires_time from="10" until="18"/>
    <requires_chance one_day_in="30" luck="pride"/>
    <requires_place name="founders-stone" tag="stone"/>
    <utility>
      <base_job_utility weight="50"/>
    </utility>
    <fsm>
      <walk_to tag="stone"/>
      <announce text="[CITIZEN] embraces the #TAG stone#, and goes slowly purple."/>
      <wait ticks="20"/>
    </fsm>
    <event importance="4" longevity="3">
      <newspaper headline="Stone Has Moved, Insists [CITIZEN]" subline="Surveyor Finds That the Town Has"
                 norton="about [CITIZEN], who cannot leave a thing unturned"/>
      <newspaper headline="Something Goes Twang in [CITIZEN]" subline="Stone Sends Grapes"
                 norton="about the language that [CITIZEN] used to a stone old enough to be an ancestor"/>
      <newspaper headline="Stone Unmoved by [CITIZEN]" subline="Extends Unbeaten Run to Four Centuries"
                 norton="about the noise that [CITIZEN] made at the stone, to which my cow replied"/>
      <newspaper headline="[CITIZEN] Claims to Have Loosened Stone" subline="Will Be Lying Down Until Thursday"
                 norton="about the trousers of [CITIZEN], which gave way before the stone did"/>
      <poem type="on the labours of [CITIZEN] at the stone"/>
      <art type="[CITIZEN] losing to the #TAG stone#"/>
      <element name="[CITIZEN]"/> <element name="stone"/>
    </event>
  </job>

  <job name="See an Omen" display_name="Foreseeing the worst" personal="1" cooldown_hours="24">
    <requires_personality name="superstitious"/>
    <requires_time from="7" until="20"/>
    <requires_chance one_day_in="18" luck="doom"/>
    <requires_place name="square" tag="square"/>
    <utility>
      <base_job_utility weight="50"/>
    </utility>
    <fsm>
      <walk_to tag="square"/>
      <announce text="[CITIZEN] announces that everyone is doomed, and asks what is for lunch."/>
      <wait ticks="30"/>
    </fsm>
    <event importance="4.5" longevity="2">
      <newspaper headline="World to End Friday, Says [CITIZEN]" subline="Market Brought Forward to Thursday"
                 norton="about the end of the world, promised by [CITIZEN], for which I stayed in all day"/>
      <newspaper headline="Hen Walks Backwards" subline="[CITIZEN] Fears for the Government"
                 norton="about [CITIZEN], who has looked into my teacup and advised me not to start a long book"/>
      <newspaper headline="Face Seen in Cheese" subline="[CITIZEN] Says It Looked Disappointed"
                 norton="about the salt that [CITIZEN] throws over one shoulder, I being generally behind it"/>
      <newspaper headline="No Omens at All This Week" subline="A Very Bad Sign, Says [CITIZEN]"
                 norton="about the forebodings of [CITIZEN], which are not a patch on my own"/>
      <poem type="on the doom foretold by [CITIZEN]"/>
      <art type="[CITIZEN] reading the future in a puddle"/>
      <element name="[CITIZEN]"/> <element name="portents" plural="1"/>
    </event>
  </job>

  <job name="Measure the Marrow" display_name="Measuring a marrow" personal="1" cooldown_hours="24">
    <requires_personality name="gardener"/>
    <requires_season name="summer autumn"/>
    <requires_time from="8" until="18"/>
    <requires_chance one_day_in="15" luck="marrow"/>
    <requires_place name="garden" tag="garden"/>
    <utility>
      <base_job_utility weight="50"/>
    </utility>
    <fsm>
      <walk_to tag="garden"/>
      <announce text="[CITIZEN] puts a tape round a marrow, and whispers to it." ticks="20"/>
    </fsm>
    <event importance="4" longevity="3">
      <newspaper headline="Slug Sighted; [CITIZEN] Calls Out the Watch" subline="Marrow Unharmed but Shaken"
                 norton="about the blanket that [CITIZEN] puts on a marrow, and which is off my bed"/>
      <newspaper headline="Marrow Named as [CITIZEN]'s Heir" subline="Family to Contest, or Stuff, It"
                 norton="about the shadow of [CITIZEN]'s marrow, which has stopped my sundial"/>
      <newspaper headline="[CITIZEN]'s Marrow Now Visible From Gate" subline="May Be Entitled to Vote"
                 norton="about the marrow of [CITIZEN], which is nearer my fence each morning"/>
      <newspaper headline="Marrow Tampering Alleged" subline="[CITIZEN] Cannot Explain Bellows"
                 norton="about [CITIZEN], who reads to a vegetable at night, and does the voices"/>
      <poem type="to the great marrow of [CITIZEN]"/>
      <art type="[CITIZEN], partly hidden by a marrow"/>
      <element name="marrow"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Walk on the Pond" display_name="Testing the ice" personal="1" cooldown_hours="24">
    <requires_season name="winter"/>
    <requires_time from="9" until="16"/>
    <requires_chance one_day_in="60" luck="ice"/>
    <requires_place name="stew-pond" tag="pond"/>
    <utility>
      <base_job_utility weight="50"/>
    </utility>
    <fsm>
      <walk_to tag="pond"/>
      <announce text="[CITIZEN] steps out on to the ice, and is shorter at once." ticks="5"/>
    </fsm>
    <event importance="5" longevity="3">
      <newspaper headline="Ice Perfectly Safe, Said [CITIZEN]" subline="Is Being Thawed in the Bakehouse"
                 norton="about the hole that [CITIZEN] has left in the ice, which is a most unflattering shape"/>
      <newspaper headline="[CITIZEN] Pays Surprise Call on Carp" subline="Finds Them at Home"
                 norton="about the teeth of [CITIZEN], whose chattering can be heard in church"/>
      <poem type="on the descent of [CITIZEN] through the ice"/>
      <art type="the hat of [CITIZEN], afloat"/>
      <element name="ice"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Chase the Pig" display_name="Pursuing a pig" personal="1" cooldown_hours="24">
    <requires_time from="8" until="17"/>
    <requires_chance one_day_in="200" luck="pig"/>
    <requires_place name="garden" tag="garden"/>
    <requires_place name="institute" tag="institute"/>
    <utility>
      <base_job_utility weight="60"/>
    </utility>
    <fsm>
      <walk_to tag="garden"/>
      <announce text="A pig goes by, and then [CITIZEN] does."/>
      <walk_to tag="institute"/>
      <announce text="[CITIZEN] dives, and is left holding nothing but a smell." ticks="10"/>
    </fsm>
    <event importance="6.5" longevity="4">
      <newspaper headline="Pig at Large" subline="[CITIZEN] Describes It as Pink, and Ahead"
                 norton="about the pig, which went through my parlour, and [CITIZEN], who did not wipe either"/>
      <newspaper headline="Pig Enters Institute, Eats Sonnet" subline="First Time One Has Been Finished, Says [CITIZEN]"
                 norton="about the pig pursued by [CITIZEN], which was admitted to the Institute, as I was not"/>
      <newspaper headline="Pig 7, [CITIZEN] 0" subline="Return Match Whenever the Pig Likes"
                 norton="about [CITIZEN], who has been outwitted by breakfast"/>
      <newspaper headline="Pig Tipped for Mayor" subline="Has Been Running for Weeks, Pants [CITIZEN]"
                 norton="about the pig, whose views are sounder than [CITIZEN]'s, and who listens"/>
      <poem type="on the pursuit of the pig by [CITIZEN]"/>
      <art type="the pig, triumphant over [CITIZEN]"/>
      <element name="pig"/> <element name="[CITIZEN]"/>
    </event>
  </job>

  <job name="Make a Speech" display_name="Addressing the public" cooldown_hours="150">
    <requires_time from="11" until="16"/>
    <requires_place name="square" tag="square"/>
    <utility>
      <base_job_utility weight="20"/>
      <personality name="pompous" weight="20"/>
    </utility>
    <fsm>
      <walk_to tag="square"/>
      <announce text="[CITIZEN] mounts the pump, and promises to be brief."/>
      <announce text="[CITIZEN] says 'And finally' for the last time." ticks="180"/>
    </fsm>
    <event importance="4" longevity="2">
      <newspaper headline="[CITIZEN] Says a Few Words" subline="Survivors Given Soup"
                 norton="about the speech of [CITIZEN], during which I twice woke up"/>
      <newspaper headline="Future Lies Ahead, Reveals [CITIZEN]" subline="Opposition Had Been Looking Elsewhere"
                 norton="about the promises of [CITIZEN], which are the ones that I was promised last time"/>
      <newspaper headline="[CITIZEN] Declares Pump Open" subline="It Had Not Been Shut"
                 norton="about the ribbon cut by [CITIZEN], which was holding up my beans"/>
      <newspaper headline="Fountain to Have Water 'in Our Lifetime'" subline="[CITIZEN] Declines to Say Whose"
                 norton="about the fountain, which is dry, though not beside a speech by [CITIZEN]"/>
      <poem type="on an oration by [CITIZEN]"/>
      <art type="[CITIZEN] addressing a multitude of three"/>
      <element name="[CITIZEN]"/> <element name="pigeons" plural="1"/>
    </event>
  </job>
</jobs>
