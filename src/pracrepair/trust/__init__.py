"""Reasons to distrust a patch that passes the tests, found with no model."""

from pracrepair.trust.verdict import Review, review

__all__ = ["Review", "review"]
