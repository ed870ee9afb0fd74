package demo;

import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public final class Cases {
  public static int touched;

  /** Every method that an observer might be tempted to call leaves a mark. */
  static class Touchy extends AbstractList<Integer> implements Comparable<Touchy> {
    Touchy next = this;

    @Override public Integer get(int index) { return touched++; }
    @Override public int size() { return touched++; }
    @Override public String toString() { return "" + touched++; }
    @Override public int hashCode() { return touched++; }
    @Override public boolean equals(Object other) { return touched++ == 0; }
    @Override public int compareTo(Touchy other) { return touched++ * 0; }
  }

  static class Link {
    Link next;
    int depth;

    Link(int depth) {
      this.depth = depth;
      next = depth < 5 ? new Link(depth + 1) : null;
    }
  }

  static class Account {
    String user = "ada";
    String password = "hunter2-field";
    char[] api_key = "hunter2-chars".toCharArray();
    String token = "PLUS";
  }

  static int touchy() {
    Touchy one = new Touchy();
    List<Integer> wrapped = Collections.unmodifiableList(one);
    TreeSet<Touchy> sorted = new TreeSet<>(List.of(one));
    SortedSet<Touchy> view = sorted.tailSet(one);
    int before = touched;
    int later = 0;
    return touched - before + later;
  }

  static void library() {
    List<String> list = Collections.unmodifiableList(new ArrayList<>(List.of("a", "b\n")));
    Map<String, Object> map = new TreeMap<>(Map.of("k", new int[] {1, 2}, "z", 1.5f));
    Stack<Long> stack = new Stack<>();
    stack.push(7L);
    BitSet bits = BitSet.valueOf(new long[] {5});
    StringBuilder builder = new StringBuilder("é\"");
    BigDecimal price = new BigDecimal("1.50");
    Optional<TimeUnit> unit = Optional.of(TimeUnit.DAYS);
    AtomicInteger counter = new AtomicInteger(3);
    Date date = new Date(0);
    java.time.LocalDate day = java.time.LocalDate.of(2020, 2, 29);
    Link chain = new Link(1);
    return;
  }

  static int large() {
    byte[] buffer = new byte[50_000_000];
    buffer[buffer.length - 1] = 9;
    String text = "x".repeat(5_000_000) + "end";
    return buffer.length + text.length();
  }

  static String logIn(String accessToken) {
    Account account = new Account();
    Map<String, String> headers = Map.of("Authorization", "hunter2-header");
    String url = "db://host?key=" + accessToken;
    return account.user;
  }

  static int length(String text) {
    return text.length();
  }

  static int swallow() {
    try {
      return length(null);
    } catch (NullPointerException ignored) {
      return -1;
    }
  }

  static int count(int limit) {
    int sum = 0;
    for (int i = 1; i <= limit; i++) {
      sum += 10 / (limit - i);
    }
    return sum;
  }

  static int dive(int depth) {
    return dive(depth + 1) + 1;
  }

  static void spin(long turns) {
    while (turns != 0) {
      turns += 2;
    }
  }

  static void halt(int status) {
    int farewell = status + 1;
    Runtime.getRuntime().halt(status);
  }

  public int half(int number) {
    return number / 2;
  }

  static int elsewhere(int number) throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "pooled"));
    try {
      return pool.submit(() -> new Cases().half(number)).get();
    } finally {
      pool.shutdown();
    }
  }

  static int pick(int a) { if (a > 0) return 1; a--; return a; } static int pick(long b) { return 2; }

  static int chain(List<Integer> numbers) {
    return numbers.stream().map(n -> n * 2).filter(n -> n > 2).mapToInt(n -> n + 1).sum();
  }

  public static int dice() {
    Random absent = null;
    return absent == null ? 6 : 1;
  }

  static class Strict extends Link {
    Strict(String depth) {
      super(depth.length());
    }
  }
}
