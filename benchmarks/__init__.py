"""`make bench`. Every figure is set against a baseline from the same run, with fsync on."""
