"""The JVMs that compile patches and run tests, and the channel to them."""
