"""JDKs, jars and our own Java: what we run, whatever the project."""
