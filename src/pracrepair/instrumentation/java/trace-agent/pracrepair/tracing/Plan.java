package pracrepair.tracing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What to trace, as the source has it. Positions are javac's: the line times 1024, plus column. */
final class Plan {
  final List<Scope> scopes = new ArrayList<>();

  /** A method or a lambda. */
  static final class Scope {
    int id;
    Scope parent;
    String owner;
    String name;
    int firstLine;
    int lastLine;
    String[] parameters;
    final List<Site> sites = new ArrayList<>();

    Scope method() {
      return parent == null ? this : parent.method();
    }

    boolean holds(int line) {
      return firstLine <= line && line <= lastLine;
    }
  }

  /** A statement, or the header of one that holds others. */
  static final class Site {
    int id;
    String kind;
    int start;
    int statementEnd;
    int firstLine;
    int lastLine;
    boolean inFinally;

    /** The last variable that it declares and its type, or two empty strings. */
    String declared;

    String declaredType;

    /** Condition numbers by the position at which the condition ends. */
    final Map<Integer, Integer> conditions = new HashMap<>();

    boolean holds(int line) {
      return firstLine <= line && line <= lastLine;
    }
  }

  /**
   * Parses a plan. Each line is a scope, a site of the last scope or a condition of the last site.
   */
  Plan(String text) {
    Scope scope = null;
    Site site = null;
    for (String line : text.split("\n")) {
      String[] fields = line.split("\t", -1);
      if (fields[0].equals("scope")) {
        scope = scope(fields);
        scopes.add(scope);
      } else if (fields[0].equals("site")) {
        site = site(fields);
        scope.sites.add(site);
      } else if (fields[0].equals("condition")) {
        site.conditions.put(Integer.valueOf(fields[2]), Integer.valueOf(fields[1]));
      }
    }
  }

  private Scope scope(String[] fields) {
    Scope scope = new Scope();
    scope.id = scopes.size();
    scope.parent = fields[1].isEmpty() ? null : scopes.get(Integer.parseInt(fields[1]));
    scope.owner = fields[2];
    scope.name = fields[3];
    scope.firstLine = Integer.parseInt(fields[4]);
    scope.lastLine = Integer.parseInt(fields[5]);
    scope.parameters = fields[6].isEmpty() ? new String[0] : fields[6].split(" ");
    return scope;
  }

  private static Site site(String[] fields) {
    Site site = new Site();
    site.id = Integer.parseInt(fields[1]);
    site.kind = fields[2];
    site.start = Integer.parseInt(fields[3]);
    site.statementEnd = Integer.parseInt(fields[4]);
    site.firstLine = Integer.parseInt(fields[5]);
    site.lastLine = Integer.parseInt(fields[6]);
    site.inFinally = fields[7].equals("1");
    site.declared = fields[8];
    site.declaredType = fields[9];
    return site;
  }
}
