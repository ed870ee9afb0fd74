"""Following the user's edits, and running only the tests that they can affect."""
