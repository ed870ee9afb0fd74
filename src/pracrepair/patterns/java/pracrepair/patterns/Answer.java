package pracrepair.patterns;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A site as one line of JSON. Positions count code points, as Python does. */
final class Answer {
  private static final int MOST_OF_A_FAMILY = 150;

  private final String source;
  private final boolean plain;
  private final Map<String, Integer> watched = new LinkedHashMap<>();

  private Answer(String source) {
    this.source = source;
    plain = source.codePointCount(0, source.length()) == source.length();
  }

  static String describe(String path, List<Integer> lines, Site site) {
    Answer answer = new Answer(site.unit.text);
    Set<List<Change>> seen = new HashSet<>();
    Map<String, Integer> counts = new HashMap<>();
    String proposals =
        list(
            site.proposals.stream()
                .sorted(Comparator.comparingDouble(Site.Proposal::cost))
                .filter(proposal -> seen.add(proposal.changes()))
                .filter(p -> counts.merge(p.family(), 1, Integer::sum) <= MOST_OF_A_FAMILY)
                .map(answer::describe));
    Node statement = site.statement;
    return list(
            Stream.of(
                string(path),
                lines,
                answer.position(statement.start),
                answer.position(statement.end),
                answer.position(site.method.start),
                Statements.isListed(statement),
                list(answer.watched.keySet().stream().map(Answer::string)),
                proposals))
        + "\n";
  }

  private String describe(Site.Proposal proposal) {
    return list(
        Stream.of(
            string(proposal.family()),
            Math.round(proposal.cost() * 100) / 100.0,
            string(proposal.summary()),
            list(proposal.trigger().clauses().stream().map(this::describe)),
            string(proposal.trigger().effect()),
            list(proposal.changes().stream().map(this::describe))));
  }

  private String describe(Trigger.Clause clause) {
    watched.putIfAbsent(clause.expression(), watched.size());
    return list(Stream.of(watched.get(clause.expression()), clause.value()));
  }

  private String describe(Change change) {
    return list(Stream.of(position(change.start()), position(change.end()), string(change.text())));
  }

  private int position(int index) {
    return plain ? index : source.codePointCount(0, index);
  }

  private static String list(Stream<?> items) {
    return items.map(String::valueOf).collect(Collectors.joining(",", "[", "]"));
  }

  private static String string(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        json.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      } else {
        json.append(c);
      }
    }
    return json.append('"').toString();
  }
}
