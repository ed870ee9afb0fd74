"""Statement-level traces: recording, reading and comparing them.

A line table cannot separate two statements on a line, or say whether a jump means true. So a traced file is compiled
again with `-g -Xjcov`, which gives each statement's bytecode range and each jump's sense. javac omits or misplaces the
ranges of code that it rewrites (for-each loops, patterns, parts of lambdas), and JDK 25 crashes under `-Xjcov` on some
patterns. There the agent uses the line table, and an outcome follows from the next statement that runs.

Observing changes nothing. The agent adds no member to a class, and calls no `toString`, `equals`, `hashCode` or
iterator of the user's. It asks a JDK collection for its elements only if that cannot reach user code, and otherwise
reads fields. JDK packages are opened to the agent alone, and its ASM has a class loader of its own. Static fields are
read only if the method's own class has them and uses them, since reading another could run its initializer.

A statement is recorded on entry, so a throwing line is never missing. The start of a trace is written at once and its
end four times a second, so a hang or a halt leaves one. A method that would outgrow 64 KB, or whose probes the JVM
rejects, falls back from values to statements, to calls, to nothing, and the trace says which. Traced tests run one at a
time, and whatever any thread does meanwhile belongs to the running test. Verdicts never come from a traced run.

The trace diff pairs statements by their tokens, invocations by their arguments, and steps by their round of each
enclosing loop, in linear time. It reports a value only where a statement reads or changes it, which keeps unrelated
timestamps and temporary names out. Each trace costs a JVM's start, so it is stored until the next edit.
"""
