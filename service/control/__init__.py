"""How a command reaches the writer: by becoming it, or by mail to the server that is."""
