"""Nearest neighbours, found by brute force or through a k-d tree."""
