"""Words in and words out: grammar, templates, and the little English that they need."""
