"""The stock systems: a module each, with its traits, verbs and timers. None imports another."""
