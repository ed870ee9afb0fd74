"""The user's project: its build, its working copy, its sources and edits to them."""
