<?xml version="1.0" encoding="UTF-8"?>
<!-- Poems and pictures of what is remembered. The Institute keeps the newest forty or so of each. -->
<jobs>
  <job name="Write a Poem" display_name="Waiting for the Muse" cooldown_hours="120">
    <requires_time from="9" until="17"/>
    <requires_memory form="poem" importance="3"/>
    <requires_stockpile type="poem" at="institute" tag="shelf"/>
    <utility>
      <base_job_utility weight="35"/>
    </utility>
    <fsm>
      <walk_to tag="shelf"/>
      <use verb="compose" form="poem" ticks="200"/>
      <drop_item_in_stockpile tag="shelf"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="Poet Seen Working" subline="[CITIZEN] Says It Was a Misunderstanding"
                 norton="about the sonnet of [CITIZEN], which has fifteen lines. I paid for fourteen"/>
      <newspaper headline="[CITIZEN] to Read New Work Aloud" subline="Town Recalls Prior Engagement"
                 norton="about [CITIZEN], who has compared me to a summer's day, and meant the flies"/>
      <newspaper headline="Comma Moved After Long Struggle" subline="[CITIZEN] Expected to Move It Back"
                 norton="about the word 'o'er', from which [CITIZEN] has removed a letter that the rest of us were using"/>
      <newspaper headline="Critics Divided Over [CITIZEN]" subline="One Left by the Door, One by the Window"
                 norton="about a poem by [CITIZEN], at which I wept, having sat on my spectacles"/>
      <newspaper headline="[CITIZEN] Commits Poem" subline="It May Be Read at the Institute, or Avoided There"
                 norton="about the latest verses of [CITIZEN], which rhyme, but so does a cough"/>
      <newspaper headline="Muse Visits [CITIZEN]" subline="Did Not Stay Long"
                 norton="about [CITIZEN], who has been looking at a cloud since Tuesday at the public expense"/>
      <newspaper headline="[CITIZEN] Finds Rhyme" subline="Owner May Collect It From the Institute"
                 norton="about a poem by [CITIZEN], in which I am not mentioned, pointedly"/>
    </event>
  </job>

  <job name="Make Art" display_name="Suffering for art" cooldown_hours="90">
    <requires_time from="9" until="16"/>
    <requires_memory form="art" importance="3"/>
    <requires_stockpile type="art" at="institute" tag="gallery"/>
    <utility>
      <base_job_utility weight="35"/>
    </utility>
    <fsm>
      <walk_to tag="gallery"/>
      <use verb="compose" form="art" ticks="300"/>
      <drop_item_in_stockpile tag="gallery"/>
    </fsm>
    <event importance="3" longevity="2">
      <newspaper headline="[CITIZEN] Enters Brown Period" subline="Other Paints Have Run Out"
                 norton="about the colours used by [CITIZEN], none of which has been introduced to the others"/>
      <newspaper headline="Masterpiece Hung at Institute" subline="[CITIZEN] Was Let Off With a Warning"
                 norton="about [CITIZEN]'s latest, which follows me round the room and, I believe, home"/>
      <newspaper headline="Sitter Recognises Self" subline="[CITIZEN] Promises It Will Not Happen Again"
                 norton="about the figures of [CITIZEN], who are insufficiently dressed for the time of year"/>
      <newspaper headline="[CITIZEN] Misunderstood, Says [CITIZEN]" subline="Nobody Quite Followed"
                 norton="about the price that [CITIZEN] is asking, for which I could have the whole wall done"/>
      <newspaper headline="[CITIZEN] Unveils New Work" subline="Calls for Veil to Be Put Back"
                 norton="about [CITIZEN]'s new piece, which my nephew could have done, and was punished for"/>
      <newspaper headline="Art Occurs at Institute" subline="[CITIZEN] Was Alone in the Room at the Time"
                 norton="about the work by [CITIZEN] that I admired for an hour, and which proved to be the damp"/>
    </event>
  </job>

  <job name="Thin the Shelf" display_name="Posting verses to the capital">
    <requires_stockpile type="poem" at="institute" above="40" amount="0" tag="shelf"/>
    <utility>
      <base_job_utility weight="20"/>
    </utility>
    <fsm>
      <walk_to tag="shelf"/>
      <send_to_the_capital tag="shelf"/>
    </fsm>
  </job>

  <job name="Thin the Gallery" display_name="Crating a masterpiece">
    <requires_stockpile type="art" at="institute" above="40" amount="0" tag="gallery"/>
    <utility>
      <base_job_utility weight="20"/>
    </utility>
    <fsm>
      <walk_to tag="gallery"/>
      <send_to_the_capital tag="gallery"/>
    </fsm>
  </job>
</jobs>
