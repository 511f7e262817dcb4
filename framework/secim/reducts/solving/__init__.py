"""Putting a query to a solver, and the methods that need none."""
