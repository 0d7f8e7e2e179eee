"""Storage on Postgres: logs of hash-chained events, their one writer, and checkpoints. It knows positions
and bytes, and nothing of the game.
"""
