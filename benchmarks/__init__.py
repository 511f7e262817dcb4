"""Benchmarks and studies. Run one with ``python -m benchmarks.NAME`` from the project's root."""
