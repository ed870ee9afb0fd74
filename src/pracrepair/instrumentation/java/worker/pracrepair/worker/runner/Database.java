package pracrepair.worker.runner;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;

/** An H2 database in memory, with the statements that make its tables, rows and sequences again. */
final class Database {
  private static final String H2 = "jdbc:h2:";
  private static final String ENGINE = "org.h2.engine.Engine";

  /** H2's name for it, such as {@code mem:test}. */
  final String name;

  private final DataSource source;
  private final List<String> script;

  private Database(String name, DataSource source, List<String> script) {
    this.name = name;
    this.source = source;
    this.script = script;
  }

  /** Saves the database as it is now. Returns null for any other kind. */
  static Database save(DataSource source) {
    try (Connection connection = source.getConnection()) {
      String url = connection.getMetaData().getURL().split(";")[0];
      return url.matches(H2 + "mem:.+")
          ? new Database(url.substring(H2.length()), source, scriptOf(connection))
          : null;
    } catch (SQLException | RuntimeException unreachable) {
      return null;
    }
  }

  /** Returns H2's own table of the databases that are open, from which one can be removed. */
  static Set<?> allOpen(KeptLoader loader) throws ReflectiveOperationException {
    Class<?> engine = loader.defined.get(ENGINE);
    if (engine == null) {
      return new HashSet<>();
    }
    Field databases = engine.getDeclaredField("DATABASES");
    databases.setAccessible(true);
    return ((Map<?, ?>) databases.get(null)).keySet();
  }

  /** Leaves nothing in it, as in a new JVM. Returns whether that went well. */
  boolean empty() {
    return replaceContent(Collections.emptyList()) != null;
  }

  /** Returns whether it is now exactly as it was saved. */
  boolean restore() {
    List<String> now = replaceContent(script);
    return now != null && new HashSet<>(now).equals(new HashSet<>(script));
  }

  /** Returns the script of the new content, or null after a failure. */
  private List<String> replaceContent(List<String> statements) {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("DROP ALL OBJECTS");
      for (String sql : statements) {
        statement.execute(sql);
      }
      statement.execute("COMMIT");
      return scriptOf(connection);
    } catch (SQLException | RuntimeException refused) {
      return null;
    }
  }

  private static List<String> scriptOf(Connection connection) throws SQLException {
    List<String> statements = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SCRIPT NOSETTINGS")) {
      while (rows.next()) {
        statements.add(rows.getString(1));
      }
    }
    statements.removeIf(sql -> sql.startsWith("--"));
    return statements;
  }
}
