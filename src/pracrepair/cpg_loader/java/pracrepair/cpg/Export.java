package pracrepair.cpg;

import static java.nio.charset.StandardCharsets.UTF_8;

import flatgraph.Accessors;
import flatgraph.Edge;
import flatgraph.GNode;
import flatgraph.Graph;
import io.shiftleft.codepropertygraph.generated.nodes.AbstractNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import scala.jdk.javaapi.CollectionConverters;

/** Turns Joern's graph into lists and maps: types, with their members, methods and bodies. */
final class Export {
  private static final Set<String> PROPERTIES =
      Set.of(
          "NAME",
          "FULL_NAME",
          "SIGNATURE",
          "CODE",
          "LINE_NUMBER",
          "COLUMN_NUMBER",
          "ORDER",
          "ARGUMENT_INDEX",
          "TYPE_FULL_NAME",
          "METHOD_FULL_NAME",
          "DISPATCH_TYPE",
          "CONTROL_STRUCTURE_TYPE",
          "CANONICAL_NAME");
  private static final Set<String> EDGES =
      Set.of("AST", "CFG", "CDG", "REACHING_DEF", "REF", "CONDITION");
  private static final int CODE_WIDTH = 120;

  private Export() {}

  static List<Object> types(Graph graph) {
    return CollectionConverters.asJava(graph.nodes("TYPE_DECL").toList()).stream()
        .filter(type -> !property(type, "IS_EXTERNAL").equals(true) && !isLambda(type))
        .<Object>map(Export::describeType)
        .toList();
  }

  private static Map<String, Object> describeType(GNode type) {
    List<String> supertypes = new ArrayList<>();
    if (property(type, "INHERITS_FROM_TYPE_FULL_NAME") instanceof scala.collection.Seq<?> names) {
      CollectionConverters.asJava(names).forEach(name -> supertypes.add(name.toString()));
    }
    List<Object> members = new ArrayList<>();
    List<Object> methods = new ArrayList<>();
    for (Edge edge : edgesFrom(type)) {
      GNode child = edge.dst();
      if (edge.label().equals("AST") && child.label().equals("MEMBER")) {
        members.add(describe(child));
      } else if (edge.label().equals("AST") && child.label().equals("METHOD") && !isLambda(child)) {
        methods.add(new Body().of(child));
      }
    }
    Map<String, Object> row = describe(type);
    row.putAll(Map.of("supertypes", supertypes, "members", members, "methods", methods));
    return row;
  }

  /**
   * A method's syntax tree and that of its lambdas, with the edges between their nodes. A node's
   * number is its index, and the method's own is 0.
   */
  private static final class Body {
    private final Map<GNode, Integer> numbers = new LinkedHashMap<>();
    private final List<Object> nodes = new ArrayList<>();

    /** Inner before outer, which alone tells apart the links of a chain: they share a position. */
    private final List<Integer> calls = new ArrayList<>();

    /** A constructor call has no column, but the allocation just before it has. */
    private Object allocationColumn;

    Map<String, Object> of(GNode method) {
      visit(method);
      List<Object> edges = new ArrayList<>();
      numbers.forEach((node, number) -> edgesFrom(node).forEach(edge -> add(number, edge, edges)));
      return Map.of("nodes", nodes, "edges", edges, "calls", calls);
    }

    private void visit(GNode node) {
      if (numbers.putIfAbsent(node, nodes.size()) != null) {
        return;
      }
      Map<String, Object> row = describe(node);
      if ("<operator>.alloc".equals(row.get("NAME"))) {
        allocationColumn = row.get("COLUMN_NUMBER");
      } else if ("<init>".equals(row.get("NAME")) && allocationColumn != null) {
        row.putIfAbsent("COLUMN_NUMBER", allocationColumn);
      }
      nodes.add(List.of(node.label(), row));
      boolean isCall = node.label().equals("CALL") || node.label().equals("METHOD_REF");
      for (Edge edge : edgesFrom(node)) {
        if (leadsToLambda(edge)) {
          visit(edge.dst());
          isCall = false;
        } else if (edge.label().equals("AST") && !isDeclaration(edge.dst())) {
          visit(edge.dst());
        }
      }
      if (isCall && !row.get("METHOD_FULL_NAME").toString().startsWith("<operator")) {
        calls.add(numbers.get(node));
      }
    }

    private void add(int start, Edge edge, List<Object> edges) {
      Integer end = numbers.get(edge.dst());
      if (leadsToLambda(edge)) {
        edges.add(List.of("LAMBDA", start, end, Map.of()));
      } else if (end != null && EDGES.contains(edge.label()) && !isDeclaration(edge.dst())) {
        Object variable = edge.property();
        Object values = variable == null ? Map.of() : Map.of("VARIABLE", shorten(variable));
        edges.add(List.of(edge.label(), start, end, values));
      }
    }
  }

  private static boolean leadsToLambda(Edge edge) {
    return edge.label().equals("REF") && isLambda(edge.dst());
  }

  private static List<Edge> edgesFrom(GNode node) {
    return CollectionConverters.asJava(Accessors.getEdgesOut(node));
  }

  private static boolean isDeclaration(GNode node) {
    return List.of("METHOD", "TYPE_DECL", "MEMBER").contains(node.label());
  }

  private static boolean isLambda(GNode node) {
    return isDeclaration(node) && property(node, "NAME").toString().startsWith("<lambda>");
  }

  private static Object property(GNode node, String name) {
    return ((AbstractNode) node).propertiesMap().getOrDefault(name, "");
  }

  private static Map<String, Object> describe(GNode node) {
    Map<String, Object> row = new HashMap<>(((AbstractNode) node).propertiesMap());
    row.keySet().retainAll(PROPERTIES);
    row.computeIfPresent("CODE", (name, code) -> shorten(code));
    return row;
  }

  private static String shorten(Object value) {
    String text = value.toString();
    String cut = text.length() <= CODE_WIDTH ? text : text.substring(0, CODE_WIDTH) + "...";
    // Encoding replaces half a surrogate pair, which Neo4j would refuse.
    return new String(cut.getBytes(UTF_8), UTF_8);
  }
}
