"""Fog. Through one bank of it things are dim and grey, and through two they are gone."""

from oldgrowth import CONTENTS, Annotation, Trait

from .world import world


class Haze(Annotation):
    def disguise(self, looks):
        return None if looks.get("condition") == "dim" else {**looks, "condition": "dim", "colour": "grey"}


@world.trait
class Foggy(Trait):
    may_disguise = True

    def annotate(self, entity, link, path, retriever):
        return Haze(entity) if link.source == entity and link.relation == CONTENTS else None
