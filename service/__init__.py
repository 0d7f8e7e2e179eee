"""All that touches the outside: the writer loop, the scheduler, the doors, history tools and the CLI."""
