"""Evennia runs this once, as its game is made: a room and a ball for each player, and a room full of things."""

import json
import os

from evennia import create_object
from evennia.accounts.accounts import DefaultAccount


def at_initial_setup():
    given = json.loads(os.environ["BENCH_SETTINGS"])
    rooms = {f"p{index}": ["ball"] for index in range(given["players"])} | {"looker": given["things"]}
    for name, things in rooms.items():
        room = create_object("typeclasses.rooms.Room", key=f"room of {name}")
        for thing in things:
            create_object("typeclasses.objects.Object", key=thing, location=room)
        account, errors = DefaultAccount.create(username=name, password="password")
        assert not errors, errors
        (character,) = account.characters.all()
        character.home = character.db.prelogout_location = room
        if character.location is not None:
            character.location = room
