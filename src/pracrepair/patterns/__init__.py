"""Repair without a model: a search over typed edits."""
