"""The code property graph: built by Joern, held in Neo4j, queried in Cypher.

The graph is built in parts, when a question needs them. A part is one file with only the bodies that matter. Joern
takes its types from the compiled classes, so it needs no other source, and the part is cached by the content of the
file and its classes. Calls are linked along the class hierarchy. The compiled classes also give the types of most calls
in files that are not built, and Joern analyses the rest. Each piece in Neo4j is marked as loaded last, so an
interrupted load is done again. Only `explore` builds the whole.

All text that is shown comes from the files, because Joern reprints and cuts code. Excluded files stay in the graph, so
that calls through them resolve. Def-use follows the syntax tree, because Joern's data flow chains reads to reads, and
its control flow is wrong at `throw`, labelled jumps, arrow cases and handlers.
"""
