package pracrepair.conditioning;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static pracrepair.conditioning.Code.OBJECT;
import static pracrepair.conditioning.Code.hook;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import pracrepair.conditions.Reordered;

/** The hooks in the JDK's own classes. A class or method that a JDK lacks is passed over. */
final class JdkHooks {
  private static final String ITERATES =
      "(iterator|spliterator|toArray)\\((\\[" + OBJECT + ")?\\).*|forEach\\(.*/Consumer;\\)V";

  private static final Map<String, List<BiConsumer<ClassNode, MethodNode>>> HOOKS = new HashMap<>();

  static {
    orders();
    inputs();
    state();
    halfDoneChanges();
  }

  private JdkHooks() {}

  static boolean concern(String className) {
    return HOOKS.containsKey(className);
  }

  /** Loads the classes that get hooks, so that none first loads while another is transformed. */
  static void load() {
    for (String name : HOOKS.keySet()) {
      try {
        Class.forName(name.replace('/', '.'), false, null);
      } catch (ClassNotFoundException ofAnotherJdk) {
        continue;
      }
    }
  }

  static boolean insert(ClassNode type) {
    for (MethodNode method : type.methods) {
      HOOKS.get(type.name).forEach(change -> change.accept(type, method));
    }
    return true;
  }

  private static void orders() {
    for (String map : new String[] {"HashMap", "IdentityHashMap", "WeakHashMap", "Hashtable"}) {
      String owner = "java/util/" + map;
      views(
          owner,
          "this$0",
          "KeySet",
          map.equals("Hashtable") ? "ValueCollection" : "Values",
          "EntrySet");
    }
    String concurrent = "java/util/concurrent/ConcurrentHashMap";
    views(concurrent, "map", "KeySetView", "ValuesView", "EntrySetView");
    view("java/util/HashSet", "map", "java/util/HashMap", Reordered.KEYS);
    String immutable = "java/util/ImmutableCollections$";
    view(immutable + "MapN$1", "this$0", immutable + "MapN", Reordered.ENTRIES);
    for (String owner :
        new String[] {immutable + "SetN", immutable + "Set12", "java/util/PriorityQueue"}) {
      view(owner, null, null, Reordered.KEYS);
    }
    add(immutable + "MapN", "forEach\\(.*", JdkHooks::wholeMap);
    add(concurrent, "toString\\(.*", JdkHooks::wholeMap);
    atEntry("java/util/HashMap", "putVal\\(I.*", "Orders.inserted(" + OBJECT + ")V", 2);
    atEntry(
        "java/util/HashMap",
        "(computeIfAbsent|compute|merge)\\(.*",
        "Orders.inserted(" + OBJECT + ")V",
        1);
    atEntry(
        concurrent,
        "(putVal|computeIfAbsent|compute|merge)\\(.*",
        "Orders.inserted(" + OBJECT + ")V",
        1);
    atEntry("java/util/IdentityHashMap", "put\\(.*", "Orders.inserted(" + OBJECT + ")V", 1);
    atEntry(immutable + "SetN", "probe\\(.*", "Orders.inserted(" + OBJECT + ")V", 1);
    atEntry(immutable + "MapN", "probe\\(.*", "Orders.inserted(" + OBJECT + ")V", 1);
    arrays("java/lang/Class", "get(Declared)?(Fields|Methods|Constructors|Classes)\\(\\).*");
    arrays("java/io/File", "(list|normalizedList)\\(\\).*");
    String iterator = "Ljava/util/Iterator;";
    String listing = "Orders.listing(" + iterator + ")" + iterator;
    atReturn("sun/nio/fs/UnixDirectoryStream", "iterator\\(Ljava.*", listing);
    atReturn("sun/nio/fs/WindowsDirectoryStream", "iterator\\(\\).*", listing);
  }

  private static void inputs() {
    atReturn(
        "java/util/TimeZone",
        "getDefaultRef\\(.*",
        "Defaults.zone(Ljava/util/TimeZone;)Ljava/util/TimeZone;");
    atReturn(
        "java/util/Locale",
        "getDefault\\(.*",
        "Defaults.locale(Ljava/util/Locale;)Ljava/util/Locale;");
    String readers =
        "java/util/Date java/util/GregorianCalendar java/util/JapaneseImperialCalendar"
            + " java/util/Timer java/util/TimerThread sun/util/locale/provider/CalendarProviderImpl"
            + " java/time/Clock java/time/Clock$SystemClock java/time/Clock$SystemInstantSource";
    for (String owner : readers.split(" ")) {
      add(owner, ".*", JdkHooks::clock);
    }
    before("java/util/Random", "<init>\\(\\)V", calls("<init>"), "Randoms.seed(J)J");
    String generator = "Randoms.generator(Ljava/util/Random;)Ljava/util/Random;";
    before("java/util/Collections", "shuffle\\(Ljava/util/List;\\)V", calls("shuffle"), generator);
    atReturn("java/lang/Math", "random\\(.*", "Randoms.next(D)D");
    atReturn("java/util/concurrent/ThreadLocalRandom", "nextSeed\\(.*", "Randoms.next(J)J");
  }

  private static void state() {
    atEntry("java/lang/System", "getProperty\\(.*", "State.readsProperty(Ljava/lang/String;)V", 0);
    atEntry(
        "java/lang/System",
        "(set|clear)Property\\(.*",
        "State.setsProperty(Ljava/lang/String;)V",
        0);
    atEntry("java/util/TimeZone", "setDefault\\(.*", "State.setsZone()V");
    atEntry("java/util/Locale", "setDefault\\(.*", "State.setsLocale()V");
  }

  /** The places at which a second thread would find an object half changed. */
  private static void halfDoneChanges() {
    Predicate<AbstractInsnNode> counts =
        step -> step.getOpcode() == PUTFIELD && ((FieldInsnNode) step).name.matches("size|tail");
    for (String name : "ArrayList LinkedList ArrayDeque HashMap TreeMap PriorityQueue".split(" ")) {
      before("java/util/" + name, "[^<].*", counts, "Delays.inside()V");
    }
    atEntry("java/text/SimpleDateFormat", "subFormat\\(.*", "Delays.inside()V");
    before("java/text/SimpleDateFormat", "parse\\(.*", calls("getTime"), "Delays.inside()V");
  }

  private static void add(String owner, String methods, BiConsumer<ClassNode, MethodNode> change) {
    Pattern pattern = Pattern.compile(methods);
    HOOKS
        .computeIfAbsent(owner, first -> new ArrayList<>())
        .add(
            (type, method) -> {
              if (method.instructions.size() > 0
                  && pattern.matcher(method.name + method.desc).matches()) {
                change.accept(type, method);
              }
            });
  }

  private static void atEntry(String owner, String methods, String hook, int... arguments) {
    add(
        owner,
        methods,
        (type, method) -> {
          InsnList code = new InsnList();
          for (int argument : arguments) {
            code.add(new VarInsnNode(ALOAD, argument));
          }
          code.add(hook(hook));
          method.instructions.insert(code);
        });
  }

  private static void atReturn(String owner, String methods, String hook) {
    before(owner, methods, JdkHooks::returnsAValue, hook);
  }

  private static void arrays(String owner, String methods) {
    add(
        owner,
        methods,
        (type, method) -> {
          for (AbstractInsnNode step : method.instructions.toArray()) {
            if (returnsAValue(step)) {
              InsnList code = Code.of(new InsnNode(DUP), hook("Orders.array([" + OBJECT + ")V"));
              method.instructions.insertBefore(step, code);
            }
          }
        });
  }

  private static void before(
      String owner, String methods, Predicate<AbstractInsnNode> steps, String hook) {
    add(owner, methods, (type, method) -> insertBefore(method, steps, hook));
  }

  private static void insertBefore(
      MethodNode method, Predicate<AbstractInsnNode> steps, String hook) {
    for (AbstractInsnNode step : method.instructions.toArray()) {
      if (steps.test(step)) {
        method.instructions.insertBefore(step, hook(hook));
      }
    }
  }

  private static boolean returnsAValue(AbstractInsnNode step) {
    return IRETURN <= step.getOpcode() && step.getOpcode() <= ARETURN;
  }

  private static Predicate<AbstractInsnNode> calls(String name) {
    return step -> step instanceof MethodInsnNode && ((MethodInsnNode) step).name.equals(name);
  }

  private static void clock(ClassNode type, MethodNode method) {
    boolean isPrecise = false;
    for (AbstractInsnNode step : method.instructions.toArray()) {
      isPrecise |= calls("getNanoTimeAdjustment").test(step);
    }
    if (isPrecise) {
      insertBefore(
          method, JdkHooks::returnsAValue, "Clock.instant(Ljava/time/Instant;)Ljava/time/Instant;");
    } else if (!method.name.equals("<clinit>")) {
      method.instructions.forEach(step -> Code.redirectClock(step, "currentTimeMillis"));
    }
  }

  /** The parts are the names of the nested classes for keys, values and entries. */
  private static void views(String map, String field, String... parts) {
    for (int part = 0; part < parts.length; part++) {
      view(map + "$" + parts[part], field, map, part);
    }
    add(map, "forEach\\(Ljava/util/function/BiConsumer;\\)V", JdkHooks::wholeMap);
  }

  private static void view(String owner, String field, String map, int part) {
    add(
        owner,
        ITERATES,
        (type, method) -> {
          InsnList code = Code.of(new VarInsnNode(ALOAD, 0));
          if (field != null) {
            code.add(new FieldInsnNode(GETFIELD, owner, field, "L" + map + ";"));
          }
          code.add(new LdcInsnNode(part));
          code.add(hook("Orders.view(" + OBJECT + "I)Ljava/util/Collection;"));
          delegate(method, code, "java/util/Collection");
        });
  }

  private static void wholeMap(ClassNode type, MethodNode method) {
    InsnList code =
        Code.of(new VarInsnNode(ALOAD, 0), hook("Orders.map(" + OBJECT + ")Ljava/util/Map;"));
    delegate(method, code, "java/util/Map");
  }

  /** Hands the call over to the object that `code` yields, unless that is null. */
  private static void delegate(MethodNode method, InsnList code, String contract) {
    LabelNode own = new LabelNode();
    code.add(Code.of(new InsnNode(DUP), new JumpInsnNode(IFNULL, own)));
    if (!method.desc.startsWith("()")) {
      code.add(new VarInsnNode(ALOAD, 1));
    }
    code.add(new MethodInsnNode(INVOKEINTERFACE, contract, method.name, method.desc, true));
    code.add(new InsnNode(Type.getReturnType(method.desc).getOpcode(IRETURN)));
    code.add(
        Code.of(
            own, new FrameNode(F_SAME1, 0, null, 1, new Object[] {contract}), new InsnNode(POP)));
    method.instructions.insert(code);
  }
}
