package pracrepair.patterns;

import com.sun.source.tree.IfTree;
import com.sun.source.tree.Tree.Kind;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes statements the way the file does: its indentation, braces and line endings. */
final class Style {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\n|\r");

  private final String text;
  private final String step;
  private final boolean braceOnOwnLine;

  Style(Unit unit) {
    text = unit.text;
    Map<String, Integer> steps = new TreeMap<>();
    int ownLine = 0;
    for (Node statement : unit.statements) {
      String inner = indentAt(statement.start);
      String outer = indentAt(statement.parent.end - 1);
      if (statement.parent.is(Kind.BLOCK) && inner.startsWith(outer) && !inner.equals(outer)) {
        steps.merge(inner.substring(outer.length()), 1, Integer::sum);
      }
      if (statement.tree instanceof IfTree choice) {
        Node body = statement.at(choice.getThenStatement());
        ownLine += body == null || !body.is(Kind.BLOCK) ? 0 : startsLine(body) ? 1 : -1;
      }
    }
    step =
        steps.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse("    ");
    braceOnOwnLine = ownLine > 0;
  }

  /** `if (condition) { body }`, not yet indented for its place. */
  String conditional(String condition, String body) {
    return "if (" + condition + ")" + block(body, braceOnOwnLine);
  }

  String withFinally(String body, String last) {
    String between = braceOnOwnLine ? "\nfinally" : " finally";
    return "try" + block(body, braceOnOwnLine) + between + block(last, braceOnOwnLine);
  }

  /** The text from one statement to another, without the indentation of its place. */
  String lifted(Node first, Node last) {
    String indent = indentAt(first.start);
    return lines(text.substring(first.start, last.end)).stream()
        .map(line -> line.startsWith(indent) ? line.substring(indent.length()) : line)
        .collect(Collectors.joining("\n"));
  }

  Change replace(Node first, Node last, String statements) {
    return new Change(first.start, last.end, placed(statements, first));
  }

  Change before(Node statement, String added) {
    if (!Statements.isListed(statement)) {
      return braced(statement, added + "\n" + lifted(statement, statement));
    }
    int at = statement.start;
    if (!startsLine(statement)) {
      return new Change(at, at, added.replaceAll("\\s*\n\\s*", " ") + " ");
    }
    // A comment above the statement stays with it.
    at = lineStart(at);
    while (at > 0 && text.substring(lineStart(previousEnd(at)), at).strip().startsWith("//")) {
      at = lineStart(previousEnd(at));
    }
    return new Change(at, at, indentAt(statement.start) + placed(added, statement) + breakAt(at));
  }

  Change after(Node statement, String added) {
    if (!Statements.isListed(statement)) {
      return braced(statement, lifted(statement, statement) + "\n" + added);
    }
    if (!endsLine(statement)) {
      return new Change(statement.end, statement.end, " " + added.replaceAll("\\s*\n\\s*", " "));
    }
    int at = lineEnd(statement.end);
    return new Change(at, at, breakAt(at) + indentAt(statement.start) + placed(added, statement));
  }

  Change remove(Node statement) {
    if (!Statements.isListed(statement)) {
      return new Change(statement.start, statement.end, "{}");
    }
    if (!startsLine(statement) || !endsLine(statement)) {
      return new Change(statement.start, statement.end, "");
    }
    int end = lineEnd(statement.end);
    return new Change(lineStart(statement.start), end + breakAt(end).length(), "");
  }

  /** Turns the lone body of an `if`, `else` or loop into a block. */
  private Change braced(Node statement, String body) {
    int from = statement.start;
    while (Character.isWhitespace(text.charAt(from - 1))) {
      from--;
    }
    boolean commented = text.substring(lineStart(from), from).contains("//");
    String block = block(body, braceOnOwnLine || commented);
    return new Change(from, statement.end, placed(block, statement.parent));
  }

  private String block(String body, boolean onOwnLine) {
    return (onOwnLine ? "\n{\n" : " {\n") + step + indented(body, step) + "\n}";
  }

  private String placed(String statements, Node at) {
    return indented(statements, indentAt(at.start)).replace("\n", breakAt(at.start));
  }

  /** Indents all lines but the first and the empty ones. */
  private static String indented(String statements, String indent) {
    return statements.replace("\n", "\n" + indent).replace("\n" + indent + "\n", "\n\n");
  }

  private static List<String> lines(String statements) {
    return List.of(LINE_BREAK.split(statements, -1));
  }

  private String breakAt(int position) {
    int end = lineEnd(position) < text.length() ? lineEnd(position) : lineEnd(0);
    return text.startsWith("\r\n", end) ? "\r\n" : text.startsWith("\r", end) ? "\r" : "\n";
  }

  private boolean startsLine(Node node) {
    return text.substring(lineStart(node.start), node.start).isBlank();
  }

  private boolean endsLine(Node node) {
    String rest = text.substring(node.end, lineEnd(node.end)).strip();
    return rest.isEmpty() || rest.startsWith("//");
  }

  private String indentAt(int position) {
    int start = lineStart(position);
    int end = start;
    while (end < text.length() && (text.charAt(end) == ' ' || text.charAt(end) == '\t')) {
      end++;
    }
    return text.substring(start, end);
  }

  private int previousEnd(int lineStart) {
    return lineStart - (text.startsWith("\r\n", lineStart - 2) ? 2 : 1);
  }

  private int lineStart(int position) {
    int at = position;
    while (at > 0 && !isBreak(at - 1)) {
      at--;
    }
    return at;
  }

  private int lineEnd(int position) {
    int at = position;
    while (at < text.length() && !isBreak(at)) {
      at++;
    }
    return at;
  }

  private boolean isBreak(int position) {
    return text.charAt(position) == '\n' || text.charAt(position) == '\r';
  }
}
