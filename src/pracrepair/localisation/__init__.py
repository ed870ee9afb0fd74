"""Where the fault is likely to be."""
