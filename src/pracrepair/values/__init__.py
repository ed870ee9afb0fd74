"""The plain values that pass between layers and into checkpoints."""
