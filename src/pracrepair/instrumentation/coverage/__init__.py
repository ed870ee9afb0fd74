"""Which lines the tests execute."""
