"""The decision tree, and the forest made of it."""
