"""One project with its processes, and the investigation of its failing tests."""
