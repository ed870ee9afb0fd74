"""A project's files, their syntax, places in them, test ids, edits and diffs. Nothing here starts a JVM."""
