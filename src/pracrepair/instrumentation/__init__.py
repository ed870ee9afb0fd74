"""What runs inside the test JVM, and the reading of what it records."""
