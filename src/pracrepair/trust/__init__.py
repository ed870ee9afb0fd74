"""Reasons to distrust a patch that passes the tests, found with no model.

Versions are compared by syntax. The changed methods are traced before and after, in the targets and in about 16 passing
tests, chosen to reach every line that some passing test reaches; tests that take over a second are left out. A
difference that also shows between two unpatched runs is ignored. Of a long run only the start and the end are known, so
the checks for switched-off and unreached code are skipped.

Exemptions keep real fixes free of doubts. A copied literal is not 0, 1 or 2, the message of a `throw`, or a single
value set in an existing field. A check that throws may change its comparison, and a list such as `a == X || a == Y` may
gain a case. A hunk that no test needs is named and is no doubt, since a developer's fix often mends the same mistake in
places that have no test. So is a rewrite of what no passing test runs, unless the method only returns a literal.
"""

from pracrepair.trust.verdict import Review, review

__all__ = ["Review", "review"]
