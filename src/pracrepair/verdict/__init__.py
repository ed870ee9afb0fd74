"""The verdict on a patch: whether it passes the tests, its witnesses, and the facts that speak against it.

Nothing here knows what the code is meant to do, so nothing here speaks for a patch. A doubt is a fact of the patch's
text or of its behaviour. Rules that only estimate, such as how much else a patch changes, doubted a third of
developers' own fixes, and are left out for that reason.

Exemptions keep real fixes free of doubts. A copied literal is not 0, 1 or 2, the message of a `throw`, or a single
value set in an existing field.
"""
