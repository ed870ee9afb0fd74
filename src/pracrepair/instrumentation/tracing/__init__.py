"""Statement-level traces: recording, reading and comparing them."""
