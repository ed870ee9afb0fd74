package pracrepair.patterns;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import pracrepair.json.Json;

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
    List<?> proposals =
        site.proposals.stream()
            .sorted(Comparator.comparingDouble(Site.Proposal::cost))
            .filter(proposal -> seen.add(proposal.changes()))
            .filter(p -> counts.merge(p.family(), 1, Integer::sum) <= MOST_OF_A_FAMILY)
            .map(answer::describe)
            .toList();
    Node statement = site.statement;
    List<?> row =
        List.of(
            path,
            lines,
            answer.position(statement.start),
            answer.position(statement.end),
            answer.position(site.method.start),
            Statements.isListed(statement),
            answer.watched.keySet(),
            proposals);
    return Json.of(row) + "\n";
  }

  private List<?> describe(Site.Proposal proposal) {
    return List.of(
        proposal.family(),
        Math.round(proposal.cost() * 100) / 100.0,
        proposal.summary(),
        proposal.trigger().clauses().stream().map(this::describe).toList(),
        proposal.trigger().effect(),
        proposal.changes().stream().map(this::describe).toList());
  }

  private List<?> describe(Trigger.Clause clause) {
    watched.putIfAbsent(clause.expression(), watched.size());
    return List.of(watched.get(clause.expression()), clause.value());
  }

  private List<?> describe(Change change) {
    return List.of(position(change.start()), position(change.end()), change.text());
  }

  private int position(int index) {
    return plain ? index : source.codePointCount(0, index);
  }
}
