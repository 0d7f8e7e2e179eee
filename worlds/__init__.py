"""The bundled worlds. Each folder is read as files, just as a builder's own would be."""
