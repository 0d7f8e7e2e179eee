"""Other ways in which people put the stock commands, and answers to what they try that is no command.

These take no name from a world, and are tried only when a line fits none of its verbs. So every edition has them.
"""

from oldgrowth import System
from oldgrowth.toolkit import DIRECTION_WORDS

__all__ = ["system"]

system = System("phrasebook")

# Each command, and the phrases that stand for it. `;` parts them.
_SYNONYMS = {
    "say {words}": """ "{words}"; "{words}; '{words}'; '{words}; \u201c{words}\u201d; \u201c{words}""",
    "emote {words}": ":{words}; em|act {words}",
    "tell {words}": "page|msg|pm|dm|t {words}",
    "shout {words}": "scream|holler {words}",
    "{line}": """/{line}; please|now|then|just|lets|let's {line}; try {line}; try to {line}; i want|need to {line};
        i would like to {line}; i'd like to {line}; can|may|could i {line}; i will {line}""",
    "look": """ls|room|view|see|survey|explore; look|l about|room; look|l at|around room|surroundings;
        look|l around|at the room; what is here; what's|whats here; what can|do i see""",
    "examine {thing}": """inspect|check|study|view|see|ex|exa|exam|watch|observe|describe|consider {thing};
        look|l under|behind|over|for {thing}; what|who is|are {thing}; what's|whats|who's {thing};
        whois|finger {thing};
        where is|are {thing}; where's {thing}""",
    "examine me": "whoami; who am i",
    "look {way}": "look|l to {way}; look|l to the {way}",
    "inventory": """items|bag|pack|backpack|invent|inve|gear|stuff|belongings; show|check|open|view|my inventory;
        look|l|x|examine inventory; what do i have; what am i carrying|holding""",
    "health": "hp|stats|status|stat|sc|condition|diagnose|sheet; check|show|my health|stats; how am i",
    "places": "locations|landmarks|directions|coords|location|position|whereami; where am i; where can i go",
    "map": "m|minimap; show|view|open|read|check|examine|x map; look|l at map; look|l at the map",
    "time": "date|clock|day|season; what time is it; what day is it",
    "weather": "x|examine|look|l sky|weather|sun|moon|stars|clouds; x|examine the sky; look|l up at the sky",
    "who": "players|online|users; who is here|online|playing; who's here|online|on",
    "quit": "logout|logoff|disconnect|q; log out|off; quit|exit|leave game; quit|exit|leave the game",
    "help": """h|man|info|hint|hints|instructions|tutorial|start|begin|newbie|guide|about|intro|menu|halp|stuck|lost;
        what now|next; what do|should|can i do; what do|should|can i do now|here|next; what is this;
        what is this place|game;
        how do i play|start|win; how to play; i am lost|stuck|new; i'm|im lost|stuck|new; now what""",
    "help commands": "commands|verbs|cmds|actions; list commands",
    "help {topic}": """h|man|info {topic}; how do|can i get|make|use|find {topic}; how to get|make|use|find {topic};
        how do|can i {topic}; how to {topic}""",
    "get {thing}": "grab|snatch|pickup|collect|fetch|carry|hold|steal|g|gather|pick {thing}",
    "get all from {source}": "loot|empty {source}",
    "get {thing} from {source}": "remove {thing} from {source}; get|take {thing} in|on {source}",
    "drop {thing}": "discard|leave|dump|put|place {thing}; throw away {thing}; throw {thing} away; let go of {thing}",
    "put {thing} in {holder}": "put|place {thing} on|onto {holder}; drop|store|insert|stow {thing} in|into {holder}",
    "put {thing} on {holder}": "put|place {thing} in {holder}; drop|leave|set|lay {thing} on {holder}",
    "give {thing} to {other}": "hand|offer|pass|pay|deliver|bring {thing} to {other}",
    "give {rest}": "hand|offer|pay {rest}",
    "wear {thing}": "equip {thing}",
    "remove {thing}": "unequip|unwear {thing}",
    "go out": "outside; go|step outside; leave|exit {place}; get out of {place}",
    "climb out": "out|exit|leave; go out; get|climb out of {thing}",
    "climb down": "down|d; go down; climb|get down from {thing}; get off {thing}; get off",
    "stand": "out|up|u; get off {thing}; get off",
    "go down": "downstairs; go downstairs",
    "go up": "climb|ascend|upstairs; climb up; go upstairs",
    "go in": "enter|inside; go|get|step inside; get in",
    "go {way}": "head|move|travel|step|continue {way}; go|walk|run|head|move to the {way}; go|walk|run to {way}",
    "enter {thing}": "go|walk|step|get inside|into|in {thing}; go through {thing}",
    "go to {place}": """goto|visit|find|seek|go|walk|cross {place}; run|move|travel|return to {place};
        go|walk back to {place}; go|walk into|inside {place}""",
    "sit on chair": "sit; sit down; sit at {table}; sit down at {table}; take a seat",
    "fell {tree}": """cut|hew|hack {tree}; fell|chop|cut|hit {tree} with axe;
        fell|chop|cut|hit {tree} with the|my axe;
        use axe on {tree}; use the|my axe on {tree}; swing axe at {tree}""",
    "cut up {timber}": "chop|split|saw|hack|buck {timber}; chop|cut {timber} into logs|pieces; use axe on {timber}",
    "cut up fallen tree": "chop|cut wood|logs|timber; make logs",
    "fell tree": "chop|fell; chop|cut|gather wood; use|swing axe; use|swing the|my axe",
    "dig": """use shovel|spade; use the|my shovel|spade; dig down|ground|dirt|earth; dig with {tool};
        dig a pit; dig the ground""",
    "pull {stump}": "dig up|out {stump}; dig|remove {stump}",
    "burn {thing}": "ignite {thing}; set {thing} on fire; set {thing} alight; burn {thing} with {flame}",
    "douse {lamp}": "snuff|unlight {lamp}; blow out {lamp}",
    "hit {foe}": "fight|punch|kick|stab|slap|slay|k|hunt|murder {foe}",
    "eat {food}": "taste|bite|consume {food}",
    "drink {vessel}": "quaff {vessel}; drink water|some from {vessel}",
    "harvest {crop}": "reap|forage|catch {crop}",
    "unlock {thing} with {key}": "open {thing} with {key}; use {key} on|in {thing}",
    "newspaper": "paper; read paper; read the paper; x|examine|get|buy|look|l newspaper|gazette|paper",
    "blackboard": "x|examine|look|l blackboard; look|l at blackboard; look|l at the blackboard",
}

_HINTS = {
    "talk|speak|chat|ask|greet|converse": "To speak to whoever is near, type say and your words.",
    "hello|hi|hey|hiya|howdy|greetings|yo|anyone|anybody|thanks|bye|goodbye|lol": (
        "To say that aloud, put say in front of it."
    ),
    "smile|wave|nod|bow|laugh|grin|dance|hug|cry|sing|shrug": "To show that, try emote, as in 'emote smiles'.",
    "wait|z|rest|sleep|nap|lie": "Time passes by itself, and you need no rest. Type time to see the hour.",
    "use|activate|operate|apply": "Say what to do with it, such as open, light or wear. Type help for a list.",
    "wield|unwield|ready|draw|equip|sheathe": "There is no need: you use the right tool, if you carry it.",
    "swim|dive|wade|sail|row": "You can't swim. Look for a bridge, or go round.",
    "fly|jump|leap|hop|ride|teleport": "You have only your feet. Try a direction, climb, or go to and a place.",
    "push|press|move|turn|rub|touch|feel|shake|break|smash|destroy|fix|repair": (
        "Nothing here works like that. Try examine, open or get."
    ),
    "search|listen|smell|sniff|knock": "You notice no more than look and examine would tell you.",
    "exits|back|forward|left|right": "Go by the compass, as in north. Type look for the ways out, or places.",
    "save|load|restore|restart|reset|undo|pause": "There is no saving or going back: all that you do is kept.",
    "cast|spell|spells|magic|xyzzy|plugh|pray": "Nothing happens. There is no magic here.",
    "level|levels|xp|exp|skills|class|train|practice": "There are no levels or skills. Type health to see how you are.",
    "yes|no|y|ok|okay": "Nobody has asked you anything just now.",
    "again|repeat": "Type the command once more. Most clients bring it back with the up arrow.",
    "what|how|why|when|which|is|are|can|do|am": "I understand commands, such as look or get axe. Type help for a list.",
    "sit": "There is nothing here to sit on.",
    "sit down": "There is nothing here to sit on.",
    "sit at {table}": "There is no seat by it. You can sit on a chair or a bench.",
    "run": "Say which way, as in north 50.",
    "run away": "Say which way, as in north 50.",
    "follow road|path|river": "Walk along it by the compass, as in south 100; or type places.",
    "hit|attack tree": "To cut it down, type fell tree.",
    "get|find wood": "With an axe: fell tree, cut up tree, get logs.",
    "make|light|start|build fire": "With a lit torch you can burn something, as in burn log.",
    "make|light|start|build a fire": "With a lit torch you can burn something, as in burn log.",
    "hello|hi|hey there|all|everyone": "To say that aloud, put say in front of it.",
    "kiss|lick|tickle|pat|pet|warm": "To show that, try emote, as in 'emote smiles'.",
    "show": "Anyone who examines you can see what you hold. To hand it over, use give.",
    "rob|mug|pickpocket": "People keep hold of what they carry.",
    "create|connect|login|register": "You are in the world already. Type look.",
}

for _meaning, _phrases in _SYNONYMS.items():
    for _phrase in _phrases.split(";"):
        system.synonym(_phrase, _meaning)
system.synonym(";{words}", "emote {words}")
for _way in DIRECTION_WORDS:
    system.synonym(f"go|walk|run {{metres}} {_way}", f"go {_way} {{metres}}")
    system.synonym(f"go|walk|run {_way} for {{metres}}", f"go {_way} {{metres}}")
for _north, _east in ((a, b) for a in ("north", "south") for b in ("east", "west")):
    for _phrase in (f"{_north} {_east}", f"{_north}-{_east}"):
        system.synonym(_phrase, _north + _east)
        system.synonym(f"go|walk|run {_phrase}", _north + _east)
for _phrase, _text in _HINTS.items():
    system.hint(_phrase, _text)
