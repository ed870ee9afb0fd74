package pracrepair.guard;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Is asked by the JDK before it changes a file or starts a program. Around unpatched code it only
 * learns what the tests do outside their own folders. Around patched code it lets that be done to a
 * {@link Shadow} of the file, and refuses all else.
 *
 * <p>It uses java.io alone, since tests often mock the static methods of java.nio.file.Files.
 */
public final class Guard {
  private static final Pattern STREAMS =
      Pattern.compile(
          "/dev/(null|zero|full|u?random|tty|stdout|stderr|fd/\\d+)|/proc/self/fd/\\d+|(?i:nul:?)");

  private static final Pattern DATABASE = Pattern.compile("(file:(?://[^/]*)?)?([^?]*)(.*)");

  private static final Set<File> FREE = new HashSet<>();
  private static Habits habits;
  private static boolean anyProgram;

  /** The JVM arguments that attach this guard. */
  private static List<String> agent;

  /** Null while the guard only learns. */
  private static OutputStream refusals;

  private static volatile boolean sealed;
  private static volatile boolean reachedOut;

  private Guard() {}

  /** For a generated input, which may change no file, start no program and reach no host. */
  public static void seal() {
    reachedOut = false;
    sealed = true;
  }

  /** Whether anything was refused since the seal. */
  public static boolean unseal() {
    sealed = false;
    return reachedOut;
  }

  /** Using the network, or ending the JVM. */
  public static void reachOut() {
    if (sealed) {
      reachedOut = true;
      throw new SecurityException("PracRepair lets no generated input act outside the JVM");
    }
  }

  public static void configure(Properties settings) throws IOException {
    for (String folder : settings.getProperty("free").split("\n")) {
      FREE.add(new File(folder).getCanonicalFile());
    }
    habits =
        new Habits(new File(settings.getProperty("habits")), !settings.containsKey("refusals"));
    anyProgram = Boolean.parseBoolean(settings.getProperty("any.program"));
    agent = Arrays.asList(settings.getProperty("agent").split("\n"));
    if (settings.containsKey("refusals")) {
      refusals = new FileOutputStream(settings.getProperty("refusals"), true);
      Shadow.configure(Names.followed(settings.getProperty("shadow")), habits.haveFiles());
    }
    if (settings.containsKey("servers")) {
      Servers.configure(Integer.parseInt(settings.getProperty("servers")), refusals != null);
    }
  }

  /** Opening for writing, which makes the file if it is absent. */
  public static void write(Object name) {
    File file = followed(name);
    if (isFree(file) || STREAMS.matcher(Names.pathOf(name)).matches()) {
      return;
    }
    if (file.exists()) {
      check(Habits.WROTE, file, "write");
    } else {
      create(file);
    }
  }

  /** SQLite opens a database by native code. Returns the name or URI to open instead. */
  public static Object database(Object name) {
    Matcher parts = DATABASE.matcher((String) name);
    if (!parts.matches()
        || parts.group(2).matches("|:memory:")
        || parts.group(3).contains("mode=memory")) {
      return name;
    }
    File file = followed(parts.group(2));
    write(file);
    Object place = Shadow.placed(file);
    if (place != file) {
      Shadow.take(new File(file + "-wal"));
      Shadow.take(new File(file + "-journal"));
    }
    place = Shadow.placed(parts.group(2));
    return (parts.group(1) == null ? "" : parts.group(1)) + place + parts.group(3);
  }

  /** Opening with the mode of a RandomAccessFile, or with a set of options. */
  public static void open(Object name, Object how) {
    if (how instanceof String && ((String) how).contains("w")) {
      write(name);
    } else if (how instanceof Collection) {
      if (has(how, StandardOpenOption.DELETE_ON_CLOSE)) {
        create(name);
        remove(name);
      }
      if (has(how, StandardOpenOption.WRITE) || has(how, StandardOpenOption.APPEND)) {
        write(name);
      }
    }
  }

  /** Where the file exists or its folder does not, the call is left to fail by itself. */
  public static void create(Object name) {
    File file = unfollowed(name);
    // A JVM that attaches to itself, as for mocks, leaves such a file for a moment.
    if (isFree(file) || file.exists() || file.getName().startsWith(".attach_pid")) {
      return;
    }
    if (file.getParentFile() != null && file.getParentFile().isDirectory()) {
      check(Habits.MADE, file, "create");
    }
  }

  public static void remove(Object name) {
    File file = unfollowed(name);
    if (!isFree(file) && !file.getName().startsWith(".attach_pid")) {
      check(Habits.REMOVED, file, "delete");
    }
  }

  /** Changing the rights, the owner or the times. */
  public static void change(Object name) {
    File file = followed(name);
    if (!isFree(file) && file.exists()) {
      check(Habits.WROTE, file, "change");
    }
  }

  public static void replace(Object name) {
    File file = unfollowed(name);
    if (file != null && file.exists()) {
      remove(name);
    }
    create(name);
  }

  public static void move(Object from, Object to) {
    remove(from);
    replace(to);
  }

  /** A hard link would be a way to write to the file that it names. */
  public static void link(Object link, Object existing) {
    change(existing);
    create(link);
  }

  /** Returns the command to start instead: it names the shadows, and a JVM gets this guard. */
  public static Object start(Object command) {
    reachOut();
    String[] words = (String[]) command;
    File program = new File(new File(words[0]).getName());
    if (refusals == null || !anyProgram) {
      check(Habits.STARTED, program, "start");
    }
    List<String> instead = new ArrayList<>();
    for (String word : words) {
      instead.add(new File(word).isAbsolute() ? (String) Shadow.placed(word) : word);
    }
    if (program.getName().matches("java(\\.exe)?") && !instead.containsAll(agent)) {
      instead.addAll(1, agent);
    }
    return instead.toArray(new String[0]);
  }

  /** What a SecureDirectoryStream means by a name. */
  public static Object within(Object folder, Object name) {
    return name == null ? null : ((Path) folder).resolve((Path) name);
  }

  private static synchronized void check(String deed, File file, String verb) {
    try {
      if (refusals == null) {
        habits.note(deed, file);
      } else if (!habits.allow(deed, file)) {
        String refused = verb + " " + file;
        refusals.write((refused + "\n").getBytes(StandardCharsets.UTF_8));
        throw new SecurityException(
            "PracRepair does not let patched code " + refused + ", as the unpatched tests do not");
      } else if (!deed.equals(Habits.STARTED)) {
        Shadow.take(file);
      }
    } catch (IOException error) {
      throw new SecurityException("PracRepair cannot keep its record of written files", error);
    }
  }

  private static boolean has(Object options, OpenOption option) {
    return ((Collection<?>) options).contains(option);
  }

  /** Null stands for a name that the JDK will refuse anyway. */
  private static boolean isFree(File file) {
    reachOut();
    return file == null || Habits.liesIn(file, FREE);
  }

  private static File followed(Object name) {
    return Names.followed(Shadow.placed(name));
  }

  private static File unfollowed(Object name) {
    return Names.unfollowed(Shadow.placed(name));
  }
}
