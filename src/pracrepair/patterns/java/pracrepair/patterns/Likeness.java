package pracrepair.patterns;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * How much two pieces of code read alike. People mistake like for like, and copy like from like.
 */
final class Likeness {
  private static final Pattern WORD = Pattern.compile("\\p{Lu}?\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})|\\d+");
  private static final Map<String, Set<String>> WORDS = new HashMap<>();

  private Likeness() {}

  /**
   * Scores two names, from 0 for no word in common to 1 for the same words. `maxSize` has two
   * words.
   */
  static double of(String one, String other) {
    Set<String> left = words(one);
    Set<String> right = words(other);
    long shared = left.stream().filter(right::contains).count();
    return shared == 0 ? 0 : 2.0 * shared / (left.size() + right.size());
  }

  private static Set<String> words(String code) {
    return WORDS.computeIfAbsent(
        code,
        text -> {
          Set<String> words = new HashSet<>();
          WORD.matcher(text).results().forEach(w -> words.add(w.group().toLowerCase(Locale.ROOT)));
          return words;
        });
  }
}
