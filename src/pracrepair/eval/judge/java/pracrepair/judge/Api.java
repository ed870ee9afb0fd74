package pracrepair.judge;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Type;
import pracrepair.judge.Bytecode.Body;
import pracrepair.judge.Bytecode.Call;

/** What a caller may use of the original: its public members, and those that the tests call. */
final class Api {
  private static final int ENOUGH_ENTRIES = 12;
  private static final int FURTHEST_CALLER = 6;

  /** The members from which a changed method can be reached, or that the failing tests call. */
  final List<Member> entries = new ArrayList<>();

  final List<Object> constants = new ArrayList<>();

  /** The code of each failing test: its set-up and then its own. */
  final List<List<Body>> tests = new ArrayList<>();

  private final Version original;
  private final Map<Call, Body> helpers = new HashMap<>();
  private final List<Member> members = new ArrayList<>();
  private final Set<Call> ofTheTests = new HashSet<>();
  private final Set<Class<?>> onTheWay = new HashSet<>();
  private final Map<Class<?>, List<Member>> producers = new HashMap<>();
  private final Map<Class<?>, List<Member>> methods = new HashMap<>();

  Api(Subject subject, Version original) throws IOException {
    this.original = original;
    Bytecode code = new Bytecode(subject.paths("classes"));
    readTests(subject);
    Stream.concat(code.bodies(), new Bytecode(subject.paths("fix")).bodies())
        .filter(body -> subject.isChanged(body.owner(), body.name()))
        .forEach(body -> constants.addAll(body.values()));
    code.classes.keySet().forEach(this::addMembersOf);
    addCallers(code, code.bodies().filter(b -> subject.isChanged(b.owner(), b.name())).toList());
    members.stream().filter(this::isCalledByTheTests).forEach(entries::add);
    entries.forEach(entry -> onTheWay.add(entry.getDeclaringClass()));
  }

  /**
   * Lists the members that make a type. Those that are on the way to the change stand several
   * times, and so are chosen more often.
   */
  List<Member> producersOf(Class<?> type) {
    return producers.computeIfAbsent(
        type,
        wanted -> {
          List<Member> all = members.stream().filter(m -> makes(m, wanted)).toList();
          List<Member> chosen = new ArrayList<>(all);
          List<Member> near = all.stream().filter(this::isNear).toList();
          while (!near.isEmpty() && chosen.size() < 4 * all.size()) {
            chosen.addAll(near);
          }
          return chosen;
        });
  }

  List<Member> methodsOf(Class<?> type) {
    return methods.computeIfAbsent(
        type,
        own ->
            members.stream()
                .filter(m -> needsReceiver(m) && m.getDeclaringClass().isAssignableFrom(own))
                .toList());
  }

  static boolean needsReceiver(Member member) {
    return member instanceof Method && !Modifier.isStatic(member.getModifiers());
  }

  static Class<?> resultOf(Member member) {
    if (member instanceof Method method) {
      return method.getReturnType();
    }
    return member instanceof Field field ? field.getType() : member.getDeclaringClass();
  }

  private boolean isNear(Member member) {
    boolean isPlain = !needsReceiver(member) && onTheWay.contains(resultOf(member));
    return isPlain || isCalledByTheTests(member);
  }

  private static boolean makes(Member member, Class<?> wanted) {
    return wanted.isAssignableFrom(resultOf(member));
  }

  /** The project's member that a test means, which may be inherited. */
  Member memberOf(Call call) {
    return members.stream().filter(member -> isMeant(member, call)).findFirst().orElse(null);
  }

  Body helperOf(Call call) {
    return helpers.get(call);
  }

  private boolean isMeant(Member member, Call call) {
    if (!(member instanceof Constructor) && !member.getName().equals(call.name())) {
      return false;
    }
    Call own = callOf(member);
    boolean isAlike = own.name().equals(call.name()) && own.descriptor().equals(call.descriptor());
    boolean inherits = isAlike && member instanceof Method && isHeir(call.owner(), own.owner());
    return own.equals(call) || inherits;
  }

  private void readTests(Subject subject) throws IOException {
    Bytecode code = new Bytecode(subject.paths("tests"));
    code.bodies().forEach(body -> helpers.put(body.call(), body));
    for (String test : subject.all("test")) {
      List<Body> own = code.classes.getOrDefault(test.split("#")[0], List.of());
      List<Body> bodies = new ArrayList<>();
      for (String names : List.of("<clinit>", "<init>", "(?i)(setUp|before|init).*")) {
        own.stream().filter(body -> body.name().matches(names)).forEach(bodies::add);
      }
      own.stream().filter(body -> test.endsWith("#" + body.home())).forEach(bodies::add);
      tests.add(bodies);
      bodies.forEach(this::noteUses);
    }
  }

  private void noteUses(Body body) {
    constants.addAll(body.values());
    for (Call call : body.calls()) {
      if (ofTheTests.add(call) && helpers.containsKey(call)) {
        noteUses(helpers.get(call));
      }
    }
  }

  private void addMembersOf(String name) {
    try {
      Class<?> type = original.loadClass(name);
      boolean isConcrete = !Modifier.isAbstract(type.getModifiers()) && !type.isEnum();
      Stream.<Member[]>of(
              isConcrete ? type.getDeclaredConstructors() : new Member[0],
              type.getDeclaredMethods(),
              type.getDeclaredFields())
          .flatMap(Stream::of)
          .filter(this::isUsable)
          .sorted(Comparator.comparing(Object::toString))
          .forEach(members::add);
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      // No caller of this class path can use it either.
    }
  }

  private boolean isUsable(Member member) {
    boolean isOpen = Modifier.isPublic(member.getModifiers());
    if (member instanceof Method && needsReceiver(member)) {
      return !member.isSynthetic() && (isOpen || isCalledByTheTests(member));
    }
    isOpen &= Modifier.isPublic(member.getDeclaringClass().getModifiers());
    if (member instanceof Field) {
      return isOpen && Modifier.isStatic(member.getModifiers());
    }
    return !member.isSynthetic() && (isOpen || isCalledByTheTests(member));
  }

  private boolean isCalledByTheTests(Member member) {
    return member instanceof Executable && ofTheTests.contains(callOf(member));
  }

  /** Level by level, by name and descriptor, so that calls through supertypes count. */
  private void addCallers(Bytecode code, List<Body> changed) {
    Set<Call> seen = new HashSet<>();
    List<Body> level = changed;
    for (int distance = 0; distance <= FURTHEST_CALLER; distance++) {
      Set<Call> callees = new HashSet<>();
      level.stream().map(Body::call).filter(seen::add).forEach(callees::add);
      members.stream()
          .filter(member -> member instanceof Executable && callees.contains(callOf(member)))
          .forEach(entries::add);
      if (entries.size() >= ENOUGH_ENTRIES) {
        return;
      }
      level = code.bodies().filter(body -> callsAny(body, callees)).toList();
    }
  }

  private boolean callsAny(Body body, Set<Call> callees) {
    for (Call callee : callees) {
      String home = Subject.homeOf(callee.name());
      if (!home.equals(callee.name()) && home.equals(body.name())) {
        return body.owner().equals(callee.owner());
      }
      for (Call call : body.calls()) {
        boolean isAlike =
            call.name().equals(callee.name()) && call.descriptor().equals(callee.descriptor());
        if (isAlike
            && (isHeir(call.owner(), callee.owner()) || isHeir(callee.owner(), call.owner()))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isHeir(String heir, String ancestor) {
    try {
      Class<?> type = original.loadClass(ancestor);
      return type.getClassLoader() == original && type.isAssignableFrom(original.loadClass(heir));
    } catch (ClassNotFoundException | LinkageError unknown) {
      return false;
    }
  }

  private static Call callOf(Member member) {
    String owner = member.getDeclaringClass().getName();
    if (member instanceof Field) {
      return new Call(owner, member.getName(), "");
    }
    if (member instanceof Constructor<?> constructor) {
      return new Call(owner, "<init>", Type.getConstructorDescriptor(constructor));
    }
    return new Call(owner, member.getName(), Type.getMethodDescriptor((Method) member));
  }
}
