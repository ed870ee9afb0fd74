"""Which lines the tests execute.

The suite runs with line probes: one store into a shared array before each line, so a line that throws is covered, and
no class gains a member. Whatever any thread runs during a test is credited to that test; a class's set-up to all its
tests; a class initializer to every test that runs code in that file or reads one of its static fields; and code between
two tests to the second, since most frameworks construct a test before they announce it. The targets' classes always
run, and others for at most 20 seconds, first those that name the same production classes. No verdict depends on that.

The failing tests run once more, with probes at every branch, call, field and local variable. These build a graph of
what each step depends on, and the JVM cuts the failure's backward slice from it. For each line of the test they also
record the lines run and whether an assertion held; the last 500 such steps are kept apart, and earlier ones merged.
For a model, the values of a few invocations of each method are written after the test has ended.

A method that probes would push past 64 KB has no coverage. `Coverage.unmeasured` names it.
"""
