"""Real bugs, mined from two releases of a library that publishes its test sources.

The newer release's new and changed tests run on the older release. For each that fails, the changed members that it
reaches are narrowed to a smallest set that mends it. That set is the developers' fix. The manifest holds only names and
checksums, and each project is put together from the published jars.
"""
