"""What a world declares (traits, kinds, verbs, timers), and the rulebook that gathers and checks it."""
