"""PracRepair: repairs a Java project with a failing test by debugging it."""
