"""What a patch changes, shown by inputs that are made from the tests' own calls. ARCHITECTURE.md has the method."""
