"""The present: entities, kinds and timers, the changes that move them, and their digest."""
