"""What the log holds: events, their stored form, and the fold that rebuilds a state from them. It runs no rules."""
