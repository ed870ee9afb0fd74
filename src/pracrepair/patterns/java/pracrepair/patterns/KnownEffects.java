package pracrepair.patterns;

import static pracrepair.patterns.Effect.DELETE;
import static pracrepair.patterns.Effect.FOLDER;
import static pracrepair.patterns.Effect.PROCESS;
import static pracrepair.patterns.Effect.SERVICE;
import static pracrepair.patterns.Effect.STREAM;
import static pracrepair.patterns.Effect.WRITE;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The effects of methods whose code we do not read: the JDK's, and those that have none. */
final class KnownEffects {
  /**
   * A row of a table.
   *
   * @param types matches the type that is called or a supertype, as in {@code java/io/File}
   * @param methods matches the start of the name and parameters, as in {@code delete()}
   */
  private record Rule(Effect effect, Pattern types, Pattern methods) {
    Rule(Effect effect, String types, String methods) {
      this(effect, Pattern.compile(types), Pattern.compile(methods));
    }

    boolean covers(Set<String> supertypes, MethodName method) {
      return methods.matcher(method.signature()).lookingAt()
          && supertypes.stream().anyMatch(types.asMatchPredicate());
    }
  }

  private static final String FILES =
      "java/nio/file/(Files|SecureDirectoryStream|spi/FileSystemProvider)";
  private static final String OPENS_A_NAME = "<init>\\(Ljava/(io/File|lang/String);";

  /** The first row that fits counts. */
  private static final List<Rule> IN_THE_JDK =
      List.of(
          new Rule(FOLDER, "java/io/File", "mkdir"),
          new Rule(DELETE, "java/io/File", "delete|renameTo"),
          new Rule(WRITE, "java/io/File", "create|set"),
          new Rule(FOLDER, FILES, "createDirector"),
          new Rule(DELETE, FILES, "delete|move"),
          new Rule(WRITE, FILES, "create|copy|write|set|new(Output|BufferedWriter|\\w*Channel)"),
          new Rule(WRITE, "java/nio/file/FileSystems", "newFileSystem"),
          new Rule(WRITE, "java/nio/file/attribute/\\w+View", "set|write|delete"),
          new Rule(WRITE, "java/io/(FileOutputStream|FileWriter)", "<init>"),
          new Rule(WRITE, "java/io/RandomAccessFile", "<init>|setLength"),
          new Rule(WRITE, "java/io/Print(Stream|Writer)|java/util/Formatter", OPENS_A_NAME),
          new Rule(WRITE, "javax/xml/transform/stream/StreamResult", OPENS_A_NAME),
          new Rule(WRITE, "java/nio/channels/\\w*(File|SeekableByte)Channel", "open|truncate|map"),
          new Rule(WRITE, "java/util/logging/FileHandler", "<init>"),
          new Rule(WRITE, "java/util/prefs/Preferences", "put|remove|clear|flush|sync|import"),
          new Rule(WRITE, "javax/imageio/stream/FileImageOutputStream", "<init>"),
          new Rule(WRITE, "javax/(imageio/ImageIO|sound/\\w+/\\w+System)", "write.*Ljava/io/File;"),
          new Rule(WRITE, "javax/tools/FileObject", "delete|open(Output|Writer)"),
          new Rule(PROCESS, "java/lang/(System|Runtime)", "exec|exit|halt|load|addShutdownHook"),
          new Rule(PROCESS, "java/lang/Process(Builder|Handle)?", "start|destroy"),
          new Rule(PROCESS, "javax/tools/Tool|java/util/spi/ToolProvider", "run"),
          new Rule(SERVICE, "java/net/\\w*Socket", "<init>\\([^)]|connect|bind|send|join"),
          new Rule(SERVICE, "javax/net/\\w*SocketFactory", "create"),
          new Rule(SERVICE, "java/nio/channels/NetworkChannel", "open|connect|bind|send"),
          new Rule(SERVICE, "java/net/URLConnection", "connect|getOutputStream"),
          new Rule(SERVICE, "java/net/HttpURLConnection", "get(InputStream|Response)"),
          new Rule(SERVICE, "java/net/http/(HttpClient|WebSocket)", "send"),
          new Rule(SERVICE, "com/sun/net/httpserver/.*", "create\\(|start|send"),
          new Rule(SERVICE, "javax?/sql/.*", "execute|commit|rollback|(insert|update|delete)Row"),
          new Rule(SERVICE, "javax/naming/.*|java/rmi/.*", "(re|un)?bind|rename|destroy|modify"),
          new Rule(SERVICE, "java/awt/Desktop", "open|edit|print|mail|browse|moveToTrash"),
          new Rule(SERVICE, "java/awt/Robot|javax/print/DocPrintJob", "key|mouse|print"),
          new Rule(STREAM, "java/io/(OutputStream|Writer|DataOutput)", "write"),
          new Rule(STREAM, "java/io/Writer", "append|print|format|newLine"),
          new Rule(STREAM, "java/io/(InputStream|Reader)", "transferTo"),
          new Rule(STREAM, "java/nio/channels/Channel", "write|transfer"),
          new Rule(STREAM, "java/util/Properties|java/security/KeyStore", "store|save"));

  private static final String WORD_ENDS = "(?![a-z])";
  private static final List<Rule> BY_NAME =
      List.of(
          new Rule(STREAM, ".*", "write" + WORD_ENDS),
          new Rule(FOLDER, ".*", "mkdir"),
          new Rule(DELETE, ".*", "(delete|purge|erase|wipe|unlink|rmdir)" + WORD_ENDS),
          new Rule(WRITE, ".*", "(chmod|chown|truncate)" + WORD_ENDS),
          new Rule(PROCESS, ".*", "(exec|exit|kill|spawn|launch|reboot)\\("),
          new Rule(
              SERVICE,
              ".*",
              "(send|execute|publish|upload|save|persist|commit|drop|deploy)" + WORD_ENDS),
          new Rule(
              SERVICE,
              ".*(Repository|Dao|DAO|Client|Gateway|EntityManager|Operations|Storage|FileSystem)",
              "(create|insert|update|merge|remove|put|post|patch|store|move|rename)" + WORD_ENDS));

  private static final Set<String> IN_MEMORY =
      Set.of("java/io/ByteArrayOutputStream", "java/io/StringWriter", "java/io/CharArrayWriter");

  private KnownEffects() {}

  static boolean isInMemoryStream(String type) {
    return IN_MEMORY.contains(type);
  }

  /** The type, if the JDK has it. */
  static Optional<Class<?>> jdkType(String name) {
    try {
      return Optional.of(
          Class.forName(name.replace('/', '.'), false, ClassLoader.getPlatformClassLoader()));
    } catch (ClassNotFoundException | LinkageError absent) {
      return Optional.empty();
    }
  }

  static Optional<Effect> inJdk(Class<?> type, MethodName method) {
    if (isInMemoryStream(MethodName.nameOf(type)) && !method.name().equals("writeTo")) {
      return Optional.empty();
    }
    Set<String> supertypes = new HashSet<>();
    collect(type, supertypes);
    return first(IN_THE_JDK, supertypes, method);
  }

  /**
   * Guesses by its name the effect of a method that is abstract or native, or whose class cannot be
   * read.
   */
  static Optional<Effect> byName(MethodName method) {
    return first(BY_NAME, Set.of(method.owner()), method);
  }

  private static Optional<Effect> first(List<Rule> rules, Set<String> types, MethodName method) {
    return rules.stream().filter(rule -> rule.covers(types, method)).map(Rule::effect).findFirst();
  }

  private static void collect(Class<?> type, Set<String> names) {
    if (type != null && names.add(MethodName.nameOf(type))) {
      collect(type.getSuperclass(), names);
      for (Class<?> implemented : type.getInterfaces()) {
        collect(implemented, names);
      }
    }
  }
}
