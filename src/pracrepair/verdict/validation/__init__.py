"""Verdicts on patches.

The targets run first, then the classes that cover the changed methods, then the rest; the first stage with a failure
decides. A regression counts only if it repeats and the same tests pass twice without the patch.

The targets are first repeated unpatched, and must fail as under the build. The first way that does is taken: a warm JVM
with the targets alone, or with their classes; a new JVM for each patch; the build for each patch. Any other test that
disagrees with the build is left to the confirming build.

A test's time limits grow with its unpatched time t. Processor time tells a loop from a busy machine. A model's or a
person's patch gets 10 s + 10 t of it and 30 s + 20 t on the clock; a pattern edit 0.2 s + 5 t and 3 s + 10 t. In the
confirming build a test gets `hang_timeout`, or three times as long as the slowest passing test took.
"""
