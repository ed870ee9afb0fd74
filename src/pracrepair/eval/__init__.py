"""Benchmarks as producers of ordinary projects, and the scoring of repairs on them."""
