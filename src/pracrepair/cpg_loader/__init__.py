"""The code property graph: built by Joern, held in Neo4j, queried in Cypher.

Joern runs on a UTF-8 copy of the main, test and generated sources, with the project's jars and JDK, and its result is
cached by their content. What it skipped is added from the files and marked. Calls are linked along the class hierarchy.
Files and methods load at once; a body, and the calls to a name, on first use; types and members only for `explore`. A
load is marked complete last, so an interrupted one is done again.

All text that is shown comes from the files, because Joern reprints and cuts code. Excluded files stay in the graph, so
that calls through them resolve. Def-use follows the syntax tree, because Joern's data flow chains reads to reads, and
its control flow is wrong at `throw`, labelled jumps, arrow cases and handlers.
"""
