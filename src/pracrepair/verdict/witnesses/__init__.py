"""What a patch changes, shown by inputs that are made from the tests' own calls. docs/witnesses.md has the method."""
