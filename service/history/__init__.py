"""Tools that read history. They stream, take no part in the writer's loop, and can run on any machine."""
