"""Tables: reading them, the kinds of their columns, and turning cells into numbers."""
