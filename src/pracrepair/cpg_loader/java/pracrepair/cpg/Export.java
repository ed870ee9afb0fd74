package pracrepair.cpg;

import static java.nio.charset.StandardCharsets.UTF_8;

import flatgraph.Accessors;
import flatgraph.Edge;
import flatgraph.GNode;
import flatgraph.Graph;
import io.shiftleft.codepropertygraph.generated.nodes.AbstractNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import pracrepair.json.Json;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Writes declarations and calls to {@code declarations.json}, and each method's body, compressed on
 * its own, to {@code bodies}.
 */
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

  private final Graph graph;
  private final Libraries libraries;
  private final Set<GNode> written = ConcurrentHashMap.newKeySet();
  private long offset;

  Export(Graph graph, Libraries libraries) {
    this.graph = graph;
    this.libraries = libraries;
  }

  void writeTo(Path folder) throws IOException {
    List<Map<String, Object>> types;
    try (OutputStream bodies = Files.newOutputStream(folder.resolve("bodies"))) {
      types =
          List.copyOf(CollectionConverters.asJava(graph.nodes("TYPE_DECL").toList()))
              .parallelStream()
              .filter(type -> !property(type, "IS_EXTERNAL").equals(true) && !isLambda(type))
              .map(type -> describeType(type, bodies))
              .toList();
    }
    Object all = Map.of("types", types, "libraries", libraries.supertypes());
    Files.write(folder.resolve("declarations.json"), Json.of(all).getBytes(UTF_8));
  }

  private Map<String, Object> describeType(GNode type, OutputStream bodies) {
    List<String> supertypes = new ArrayList<>();
    if (property(type, "INHERITS_FROM_TYPE_FULL_NAME") instanceof scala.collection.Seq<?> names) {
      CollectionConverters.asJava(names).forEach(name -> supertypes.add(name.toString()));
    }
    supertypes.forEach(libraries::explore);
    List<Object> members = new ArrayList<>();
    List<Object> methods = new ArrayList<>();
    for (Edge edge : edgesFrom(type)) {
      GNode child = edge.dst();
      if (edge.label().equals("AST") && child.label().equals("MEMBER")) {
        members.add(describe(child));
      } else if (edge.label().equals("AST") && child.label().equals("METHOD") && !isLambda(child)) {
        methods.add(describeMethod(child, bodies));
      }
    }
    Map<String, Object> row = describe(type);
    row.put("file", property(type, "FILENAME"));
    row.putAll(Map.of("supertypes", supertypes, "members", members, "methods", methods));
    return row;
  }

  private Map<String, Object> describeMethod(GNode method, OutputStream bodies) {
    Body body = new Body();
    body.visit(method);
    Map<String, Object> row = describe(method);
    try {
      row.put("body", append(bodies, compress(Json.of(List.of(body.nodes, body.edges)))));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    row.put("calls", body.calls);
    return row;
  }

  /** Returns the offset and length of what it wrote. */
  private synchronized List<Number> append(OutputStream bodies, byte[] data) throws IOException {
    bodies.write(data);
    offset += data.length;
    return List.of(offset - data.length, data.length);
  }

  /** A method's syntax tree and that of its lambdas, with the edges that leave their nodes. */
  private final class Body {
    final List<Object> nodes = new ArrayList<>();
    final List<Object> edges = new ArrayList<>();

    /** Inner before outer, which alone tells apart the links of a chain: they share a position. */
    final List<Object> calls = new ArrayList<>();

    /** A constructor call has no column, but the allocation just before it has. */
    private Object allocationColumn;

    void visit(GNode node) {
      if (!written.add(node)) {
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
        GNode target = edge.dst();
        if (edge.label().equals("REF") && isLambda(target)) {
          edges.add(List.of("LAMBDA", node.id(), target.id(), Map.of()));
          visit(target);
          isCall = false;
        } else if (EDGES.contains(edge.label()) && !isDeclaration(target)) {
          Object variable = edge.property();
          Object values = variable == null ? Map.of() : Map.of("VARIABLE", shorten(variable));
          edges.add(List.of(edge.label(), node.id(), target.id(), values));
          if (edge.label().equals("AST")) {
            visit(target);
          }
        }
      }
      if (isCall && !row.get("METHOD_FULL_NAME").toString().startsWith("<operator")) {
        calls.add(List.of(node.label(), row));
      }
    }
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
    row.put("id", node.id());
    return row;
  }

  private static String shorten(Object value) {
    String text = value.toString();
    String cut = text.length() <= CODE_WIDTH ? text : text.substring(0, CODE_WIDTH) + "...";
    // Encoding replaces half a surrogate pair, which Neo4j would refuse.
    return new String(cut.getBytes(UTF_8), UTF_8);
  }

  private static byte[] compress(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (OutputStream out = new DeflaterOutputStream(bytes, deflater)) {
      out.write(text.getBytes(UTF_8));
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }
}
