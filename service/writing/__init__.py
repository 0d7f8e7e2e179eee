"""The one writer of a timeline: its loop, scheduler, checkpoints, watchdog, reloading and standby."""
