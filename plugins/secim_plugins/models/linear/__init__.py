"""Models whose scores are linear in the standardised columns."""
