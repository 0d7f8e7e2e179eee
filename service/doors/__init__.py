"""The ways into a running world. Each door turns its own protocol into lines for a `Session`."""
