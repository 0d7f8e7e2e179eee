"""Citizens answer: about who they are, what they are doing, where things are, and the news that they remember."""

from oldgrowth.systems.talking.answers import Talkative
from oldgrowth.systems.talking.verbs import system

__all__ = ["Talkative", "system"]
