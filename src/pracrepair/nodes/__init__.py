"""The steps of the workflow, one file a node."""
