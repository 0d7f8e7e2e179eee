"""Undo: choosing events, planning their repair on a copy of the world, and having the writer apply it."""
