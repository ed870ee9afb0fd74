"""Print every edge of the workflow, as a Mermaid picture."""

from pracrepair import build_graph

print("flowchart TD")
for edge in build_graph().get_graph().edges:
    if not edge.source.startswith("__") and not edge.target.startswith("__"):
        print(f"    {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}")
