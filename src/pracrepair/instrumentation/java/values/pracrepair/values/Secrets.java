package pracrepair.values;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Decides what is masked. It happens here, so that a secret never reaches a file. */
public final class Secrets {
  private static final int REMEMBERED = 64;
  private static final int SHORTEST = 6;
  private static final int LONGEST = 8192;
  private static final List<String> TEXTS = new CopyOnWriteArrayList<>();
  private static String[] words = {};

  private Secrets() {}

  static void configure(String listed) {
    words = listed.isEmpty() ? new String[0] : listed.split(" ");
  }

  /** Whether the name holds one of the words, whatever its case and separators. */
  public static boolean isSecret(String name) {
    StringBuilder letters = new StringBuilder();
    for (int i = 0; i < name.length() && i < 200; i++) {
      if (Character.isLetterOrDigit(name.charAt(i))) {
        letters.append(Character.toLowerCase(name.charAt(i)));
      }
    }
    for (String word : words) {
      if (letters.indexOf(word) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** Lets a masked string be recognised when it turns up under another name. */
  public static void remember(Object value) {
    if (value instanceof String && TEXTS.size() < REMEMBERED) {
      String text = (String) value;
      // A constant such as PASSWORD_KEY = "password" names a secret without being one.
      boolean name = isSecret(text) && text.matches("[A-Za-z._]*");
      if (text.length() >= SHORTEST && text.length() <= LONGEST && !name && !TEXTS.contains(text)) {
        TEXTS.add(text);
      }
    }
  }

  /** The start and the end of a long text, and no remembered secret. */
  static String excerpt(CharSequence text, int width) {
    int length = text.length();
    if (length <= width) {
      return scrub(text.toString());
    }
    // Secrets go before the cut, which could otherwise leave half of one.
    int margin = Math.min(length, width + (TEXTS.isEmpty() ? 0 : LONGEST));
    String start = scrub(text.subSequence(0, margin).toString());
    String end = scrub(text.subSequence(length - margin, length).toString());
    if (start.length() <= width && margin == length) {
      return start;
    }
    return start.substring(0, Math.min(start.length(), width * 3 / 4))
        + "..."
        + end.substring(Math.max(0, end.length() - width / 4));
  }

  private static String scrub(String text) {
    String scrubbed = text;
    for (String secret : TEXTS) {
      scrubbed = scrubbed.replace(secret, "<masked>");
    }
    return scrubbed;
  }
}
