"""The working copy, its Git folder, and what keeps patched code inside it."""
