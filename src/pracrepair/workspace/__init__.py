"""One project with its processes, and the investigation of its failing tests.

`updating` follows the user's edits: `edit_kinds` sorts them, `recompiling` makes the classes, and `impact` says what
they can affect. `ledger` keeps each test's result with the methods that it reached, and `reruns` runs the stale ones.
"""
