"""The verbs that every world has, and the means to add a builder's command."""
