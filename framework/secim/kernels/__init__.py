"""Compiling with Numba: the decorator, its cache, and the instructions that kernels share."""
