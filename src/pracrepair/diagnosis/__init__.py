"""What is wrong: the methods that may hold the fault, and the change that brought it in."""
