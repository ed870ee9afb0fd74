"""Talking to a model: endpoints, their quirks, budgets, and the record of every exchange."""
