"""Reducts: from a table to its clauses, and from clauses to the answers that people ask for."""
