"""Where the fault is likely to be.

Only handwritten production code is ranked. A class's field initializers count as one method, `<clinit>` or `<init>`.
A method's odds are a product of factors: `spectrum` has the contrast with passing tests, `signals` the failure's slice
and stack, `wording` the names, and `evidence` the weights. Scores are the odds scaled to add up to 1.

Failing tests share a cause if they have the same best suspect, throw the same error from the same line, or run almost
the same statements and share a leading suspect. Larger groups come first. Three kinds come last, in this order: an
exception inside a dependency, a test that runs no production code, a sign of the environment. Of more than 200 failing
tests, the rest stay alone.

Limits: work that is done once and cached is credited to the first test that needs it. The slice takes all elements of
an array or a collection for one value, does not see into libraries, and covers a run's last two million steps.
Assertions are known by name: `assert*`, `verify*`, `check*`, and the predicates of AssertJ and Truth. One failing case
makes a whole parameterized test count as failing.
"""
