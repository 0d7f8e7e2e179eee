"""Folds of the log. Each can be thrown away and built again, and none runs a world's rules."""
