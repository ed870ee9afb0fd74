"""Repair without a model: a search over typed edits.

Each edit has a cost, and the cheapest is tried next. Costs add up from the place (its rank; places open in batches of
50 to 1,000 lines), the code (a common kind of edit, nearby names, likeness to what it replaces) and the runs. Most
edits have a trigger, a condition under which they make a difference. A copy of the code evaluates all triggers in the
failing tests and some passing ones; a value trace would not do, as triggers call queries such as `isEmpty()`. An edit
that the failing run never triggers is not tried alone, and one that only the failing run triggers comes early. Loop
conditions have no triggers, and hot statements are watched only at first. Of many targets, eight are watched.

An edit that mends some targets, or moves the failure on, is built on: by its twins, by its union with an edit that
mends other targets, and by a second edit or, after clear progress, a third.

After the first plausible patch 30 more edits are tried, or 250 if that patch is dear or looks like a way round the
tests. Of patches close in cost, the one that changes passing runs least comes first. The same project and tests give
the same order, as long as the tests behave the same and the same ones were measured in the time.

No edit or trigger adds a call that acts outside the JVM. A JDK method is judged by a table, any other by all that its
bytecode calls, and an abstract or native one by its name too. A statement that has such a call may be moved, guarded or
deleted, and the call may become an overload or another write; the file or command that it is given stays as it is.

The generator reads javac's attributed trees, so nearly every edit compiles. It does not know the members that an
annotation processor adds to the edited file. A family of edits is one class in `java/` with a `propose(Site)` method,
listed in `Generator`. Its test is a comment on a line of tests/patterns/samples/families/Families.java.
"""
