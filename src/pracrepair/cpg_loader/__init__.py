"""The code property graph: built by Joern, held in Neo4j, queried in Cypher."""
