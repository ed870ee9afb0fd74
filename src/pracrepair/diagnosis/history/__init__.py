"""Finding the change that broke the failing tests.

A change is named only if the tests were seen to pass before it and to fail with it. No commit is checked out for that:
`versions` turns one into a patch of today's files, which a warm JVM judges if only Java differs, and otherwise the
build. `log` lists the changes, and `bisecting` chooses the versions to try. `search` then undoes the change on top of
today's code, with `hunks`, and finds its smallest part that matters, with `narrowing`.
"""
