"""The physics of zones: rooms joined by exits, and open ground."""
