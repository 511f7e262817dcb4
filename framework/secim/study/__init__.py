"""A study, from its spec to its result."""
