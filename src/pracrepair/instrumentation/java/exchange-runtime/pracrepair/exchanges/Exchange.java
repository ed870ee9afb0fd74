package pracrepair.exchanges;

import java.util.ArrayList;
import java.util.List;
import pracrepair.json.Json;

/** A request, a call of a repository or an SQL statement. exchanges.py describes the fields. */
final class Exchange {
  final String kind;
  final String subject;
  final List<String> values = new ArrayList<>();
  final List<String> parameters = new ArrayList<>();
  String owner = "";
  String caller = "";
  String result = "";
  String thrown = "";
  long rows = -1;
  int depth;

  Exchange(String kind, String subject) {
    this.kind = kind;
    this.subject = subject;
  }

  void appendTo(StringBuilder line) {
    line.append("{\"depth\":").append(depth).append(",\"rows\":").append(rows < 0 ? null : rows);
    Json.quote(kind, line.append(",\"kind\":"));
    Json.quote(subject, line.append(",\"subject\":"));
    Json.quote(owner, line.append(",\"owner\":"));
    Json.quote(caller, line.append(",\"caller\":"));
    Json.quote(result, line.append(",\"result\":"));
    Json.quote(thrown, line.append(",\"thrown\":"));
    appendAll(values, line.append(",\"values\":"));
    appendAll(parameters, line.append(",\"parameters\":"));
    line.append("}\n");
  }

  private static void appendAll(List<String> texts, StringBuilder line) {
    line.append('[');
    for (int i = 0; i < texts.size(); i++) {
      Json.quote(texts.get(i), line.append(i == 0 ? "" : ","));
    }
    line.append(']');
  }
}
