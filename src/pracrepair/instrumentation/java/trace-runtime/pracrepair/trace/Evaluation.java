package pracrepair.trace;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import pracrepair.values.Secrets;

/**
 * Keeps credentials and hidden files from a model's expression, which could encode what it reads.
 * The JDK asks here before each read. Outside the expression the tests may read everything.
 */
public final class Evaluation {
  // The probe cannot be compiled against this class, so it signals by asking for these properties.
  private static final String BEGIN = "pracrepair.evaluation.begin";
  private static final String END = "pracrepair.evaluation.end";

  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)token|pwd$|(?<![a-z])(pass|pw|pat|pin|dsn|key|auth)(?![a-z])");
  private static final Pattern OF_THE_JDK =
      Pattern.compile("(?!sun\\.java\\.command)(javax?|jdk|(com\\.)?sun|os|user|file)\\..*");
  private static final int LONGEST_PLAIN_SETTING = 11;

  /**
   * The number of evaluations under way. It is not kept for each thread, since an expression can
   * hand its work to a pool.
   */
  private static final AtomicInteger RUNNING = new AtomicInteger();

  private static final String JDK = System.getProperty("java.home") + File.separator;
  private static final List<String> FOLDERS = new ArrayList<>();
  private static final Set<String> WITHHELD = new HashSet<>();

  private Evaluation() {}

  public static void configure(Properties settings) throws IOException {
    List<String> folders = new ArrayList<>();
    Collections.addAll(folders, settings.getProperty("readable").split("\n"));
    folders.add(JDK);
    if (Boolean.parseBoolean(settings.getProperty("own.temporary"))) {
      folders.add(System.getProperty("java.io.tmpdir"));
    }
    for (String folder : folders) {
      FOLDERS.add(new File(folder).getCanonicalPath() + File.separator);
    }
    WITHHELD.addAll(Arrays.asList(settings.getProperty("withheld").split("\n")));
  }

  /** Filters each value that System.getProperty is about to return. */
  public static Object property(Object value, Object name) {
    if (BEGIN.equals(name) || END.equals(name)) {
      RUNNING.addAndGet(BEGIN.equals(name) ? 1 : -1);
    }
    return variable(value, name);
  }

  /** Filters each value that System.getenv is about to return. */
  public static Object variable(Object value, Object name) {
    if (RUNNING.get() > 0 && isWithheld(name, value)) {
      throw refusal("read " + name);
    }
    return value;
  }

  /** Returns all variables or all properties, as the caller may have them. */
  public static Object all(Object values) {
    if (RUNNING.get() == 0) {
      return values;
    }
    Map<Object, Object> shown = values instanceof Properties ? new Properties() : new HashMap<>();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) values).entrySet()) {
      boolean withheld = isWithheld(entry.getKey(), entry.getValue());
      shown.put(entry.getKey(), withheld ? "<masked>" : entry.getValue());
    }
    return shown;
  }

  public static void read(Object name) throws IOException {
    if (RUNNING.get() == 0 || name == null) {
      return;
    }
    File file = new File(name.toString());
    File real = file.getCanonicalFile();
    boolean withheld = WITHHELD.contains(file.getName()) || WITHHELD.contains(real.getName());
    if (withheld || !isReadable(file, real)) {
      throw refusal("read " + file.getName());
    }
  }

  /** Another program could read anything, and the JVM's arguments hold its properties. */
  public static void leave() {
    if (RUNNING.get() > 0) {
      throw refusal("start programs or read the JVM's arguments");
    }
  }

  private static boolean isReadable(File file, File real) {
    for (String folder : FOLDERS) {
      if (real.getPath().startsWith(folder)) {
        return true;
      }
    }
    // The JDK's own files may be links into /etc.
    boolean ofJdk = file.getPath().startsWith(JDK) && !file.getPath().contains("..");
    return ofJdk || real.getName().endsWith(".jar") || real.getPath().matches("/dev/u?random");
  }

  /** A name does not always tell, so only short values, paths and the JDK's own are given. */
  private static boolean isWithheld(Object key, Object value) {
    if (value == null) {
      return false;
    }
    String name = String.valueOf(key);
    String text = value.toString();
    if (Secrets.isSecret(name) || CREDENTIAL.matcher(name).find()) {
      return true;
    }
    boolean plain = text.length() <= LONGEST_PLAIN_SETTING || OF_THE_JDK.matcher(name).matches();
    return !plain && !new File(text).exists();
  }

  private static SecurityException refusal(String deed) {
    return new SecurityException("An expression may not " + deed);
  }
}
