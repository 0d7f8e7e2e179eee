"""Everyday words, by which a message is told from a name."""

SMALL_WORDS = frozenset(["the", "a", "an", "of", "and", "to", "in", "on", "at", "for", "from", "with", "my"])

# A message that starts with one of these does not start with somebody's name.
_OPENERS = """
    a about after again all always am an and any anyone anything are arent as ask at back be because before
    behind best better beware both bring but buy by bye call can cant careful catch check cheers come could
    cover dear did didnt do does dont down drop duck each even every everyone find first follow for forget
    from get give go going good goodbye got great greetings guess had hail happy has have he hear hello help
    her here hes hey hi hide his hold how hurry hush i id if ill im in is isnt it its ive just keep know last
    leave let lets listen look love make maybe me meet mind more morning move my need never next nice no
    nobody not nothing now of oh ok okay on once one only open or our out over pass password please psst put
    quick quickly quiet ready really remember right run say secret secrets see she shes shh should so some
    someone something soon sorry stay still stop sure sweet take tell thank thanks that thats the their them
    then there theres these they theyre think this those three time today tomorrow tonight too trust try two
    up us wait wake want was watch we welcome well were weve what whats when where wheres which who whos why
    with wont would yeah yes you youll your youre
"""
COMMON_OPENERS = frozenset(_OPENERS.split())

# After one of these, `to NAME` is as likely to be part of the message.
_LEADING_TO = """
    anything back belong belongs close gave give given happened it kind lie lied listen listening
    married mention next nice nothing reply rude said sell sent speak speaking spoke talk talked talking that
    them this went word write
"""
LEADING_TO = frozenset(_LEADING_TO.split())

# After a name, these suggest that its bearer is being spoken of, and not to.
_PREDICATES = """is isnt was wasnt has hasnt had does doesnt did didnt cant wont must says said thinks thought knows
    wants likes loves hates seems looks smells took stole lied lies cheats cheated told owes killed never always"""
SAID_OF_SOMEONE = frozenset(_PREDICATES.split())
