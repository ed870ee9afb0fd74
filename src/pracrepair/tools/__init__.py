"""What the model may call, and how the results read."""
