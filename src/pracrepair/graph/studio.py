"""The entry for LangGraph Studio, whose server brings its own checkpointer."""

from pracrepair.graph.workflow import build_graph

graph = build_graph()
