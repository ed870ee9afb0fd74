"""Following the user's edits, and running only the tests that they can affect.

`updating` follows the edits: `edit_kinds` sorts them, `recompiling` makes the classes, and `impact` says what they can
affect. `ledger` keeps each test's result with what it reached and changed, and `reruns` runs the stale ones,
in the `class_order` of the build where that matters.
"""
