"""The one owner of running tests: a version, tests, conditions and a probe go in, and an observation comes out.

`TestService` chooses between an application that is kept alive, a new class loader in a warm JVM, a new JVM and the
project's own build. `Results` keeps what is known of the unpatched tests, by who observed it. `Symptom` says whether
two failures are the same.
"""
