"""Evennia runs this once, as its game is made: a room and a ball for each player, and a room full of things.

Or all are in one room, with an axe each.
"""

import json
import os

from evennia import create_object
from evennia.accounts.accounts import DefaultAccount


def at_initial_setup():
    given = json.loads(os.environ["BENCH_SETTINGS"])
    rooms = {f"p{index}": ["ball"] for index in range(given["players"])} | {"looker": given["things"]}
    hall = given["in_one_room"] and create_object("typeclasses.rooms.Room", key="Hall")
    if hall:
        rooms = {f"p{index}": [] for index in range(given["players"])}
    for name, things in rooms.items():
        room = hall or create_object("typeclasses.rooms.Room", key=f"room of {name}")
        for thing in things:
            create_object("typeclasses.objects.Object", key=thing, location=room)
        account, errors = DefaultAccount.create(username=name, password="password")
        assert not errors, errors
        (character,) = account.characters.all()
        if hall:
            create_object("typeclasses.objects.Object", key="axe", location=character)
        character.home = character.db.prelogout_location = room
        if character.location is not None:
            character.location = room
