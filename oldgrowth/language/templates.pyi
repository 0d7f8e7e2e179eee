from collections.abc import Mapping

from oldgrowth.graph.ideas import Idea

def render(template: str, roles: Mapping[str, object], reader: Idea | None, unseen: bool = False) -> str:
    """The text as `reader` reads it. If the scene is `unseen`, everyone else in it is "someone"."""
