"""The web door: the client's socket, the HTTP API, and the pages. It is imported only when someone knocks."""
