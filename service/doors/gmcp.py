"""A scene as the GMCP packages that MUD clients know."""

from oldgrowth.language.compass import DIRECTION_WORDS
from service.doors.scenes import Scene

# The package that answers each request, which is in small letters.
ANSWERS = {
    "char.items.inv": "Char.Items.List",
    "comm.channel.list": "Comm.Channel.List",
    "room.info": "Room.Info",
    "char.vitals": "Char.Vitals",
}
_SHORT_WAYS = {DIRECTION_WORDS[word]: word for word in sorted(DIRECTION_WORDS, key=len, reverse=True)}
_VITALS = {"health": "hp", "max_health": "maxhp", "sanity": "sanity", "max_sanity": "maxsanity"}


def packages_of(scene: Scene) -> dict[str, object]:
    """One that is empty is not sent."""
    assert scene.belongings is not None
    exits = {_SHORT_WAYS.get(way, way): number for way, number in scene.exits}
    room = {"num": scene.number, "name": scene.title, "area": scene.zone, "exits": exits}
    if scene.point is not None:
        room["coords"] = dict(zip("xy", scene.point, strict=True))
    items = [
        {"id": str(number), "name": label} | ({"attrib": "w"} if is_worn else {})
        for number, label, is_worn in scene.belongings.carried
    ]
    return {
        "Room.Info": room,
        "Char.Vitals": {_VITALS[key]: value for key, value in scene.vitals.items()},
        "Char.Items.List": {"location": "inv", "items": items},
        "Comm.Channel.List": [
            {"name": name, "caption": name.capitalize(), "command": name}
            for name, _ in scene.belongings.channels
        ],
    }
