"""Makes a failure that comes and goes happen on demand, and explains it with no model."""
