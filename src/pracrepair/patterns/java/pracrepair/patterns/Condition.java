package pracrepair.patterns;

/**
 * A condition that could be tested at a statement.
 *
 * @param watched the form of it that a run evaluates, which it shares with its opposite
 * @param check "null check", "range check" or "type check" if it tells when the statement would
 *     throw; otherwise empty
 */
record Condition(Code code, Code opposite, Trigger.Clause watched, double cost, String check) {
  static Condition of(Code code, Code opposite, double cost) {
    return new Condition(code, opposite, new Trigger.Clause(code.text(), true), cost, "");
  }

  static Condition of(Code code, double cost) {
    return of(code, code.prefixed("!"), cost);
  }

  static Condition comparing(Code left, String operator, Code right, double cost) {
    return of(left.with(operator, right), left.with(Code.opposite(operator), right), cost);
  }

  Condition negated() {
    return new Condition(opposite, code, watched.negated(), cost, check);
  }

  Condition as(String kindOfCheck) {
    return new Condition(code, opposite, watched, cost, kindOfCheck);
  }

  /** The family of an edit that tests this condition. */
  String family(String otherwise) {
    return check.isEmpty() ? otherwise : check;
  }
}
