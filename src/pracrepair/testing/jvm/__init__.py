"""The JVMs that compile patches and run tests, and the channel to them.

The compiler has the build's javac, flags and annotation processors. It runs no test, so a hang never costs its warmth.
A change within one method body is compiled in a skeleton of its file and moved into the build's class, unless javac
generates something for it. If a constant or a signature changes, the files that name it are compiled too, until nothing
more changes. A changed supertype, abstract method or enum constant recompiles the module and its dependants.

The test JVM has the build's JDK, arguments, environment, directory and selection, and drives the project's own
framework, one test at a time. Each run gets a new class loader for the project and its libraries; only the frameworks
and Mockito are loaded once. System properties, locale, time zone and the standard streams are put back after it.

Once a test has asked Spring for a context, the class loader is kept instead. Edited bodies and probes are swapped in,
and static fields, contexts and H2 databases are put back as they were made. Application.java says when that ends.

The project's loops check a deadline and unwind. After a deadlock, a thread left running, an exit or a lack of memory
the JVM is replaced. Results travel on a loopback socket, or on named pipes under confinement, so output disturbs
nothing. Every JVM ends when its connection breaks.
"""
