package pracrepair.worker.inputs;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Keeps texts that a test got under a secret's name out of the recorded programs. */
public final class Secrets {
  private static final int SHORTEST = 4;
  private static final int LONGEST_NAME = 100;
  private static final List<String> WORDS = new ArrayList<>();
  private static final List<String> TEXTS = new ArrayList<>();

  private Secrets() {}

  /** Sets the words that mark a secret, each in small letters and with no separators. */
  public static void configure(List<String> words) {
    WORDS.addAll(words);
  }

  static boolean isSecret(Object name) {
    if (!(name instanceof String) || ((String) name).length() > LONGEST_NAME) {
      return false;
    }
    StringBuilder letters = new StringBuilder();
    for (char letter : ((String) name).toLowerCase(Locale.ROOT).toCharArray()) {
      if (Character.isLetterOrDigit(letter)) {
        letters.append(letter);
      }
    }
    return WORDS.stream().anyMatch(letters.toString()::contains);
  }

  static void remember(Object value) {
    if (value instanceof String && ((String) value).length() >= SHORTEST) {
      TEXTS.add((String) value);
    }
  }

  static boolean holdsOne(Object value) {
    return value instanceof String && TEXTS.stream().anyMatch(((String) value)::contains);
  }
}
