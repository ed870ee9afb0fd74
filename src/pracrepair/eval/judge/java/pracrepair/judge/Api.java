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

  private final Version original;
  private final List<Member> members = new ArrayList<>();
  private final Set<Call> ofTheTests = new HashSet<>();
  private final Set<Class<?>> onTheWay = new HashSet<>();
  private final Map<Class<?>, List<Member>> producers = new HashMap<>();
  private final Map<Class<?>, List<Member>> methods = new HashMap<>();

  Api(Subject subject, Version original) throws IOException {
    this.original = original;
    Bytecode code = new Bytecode(subject.paths("classes"));
    for (Body test : testsAndTheirHelpers(subject)) {
      ofTheTests.addAll(test.calls());
      constants.addAll(test.values());
    }
    Stream.concat(code.bodies(), new Bytecode(subject.paths("fix")).bodies())
        .filter(body -> subject.isChanged(body.owner(), body.name()))
        .forEach(body -> constants.addAll(body.values()));
    code.classes.keySet().forEach(this::addMembersOf);
    addCallers(code, code.bodies().filter(b -> subject.isChanged(b.owner(), b.name())).toList());
    members.stream().filter(this::isCalledByTheTests).forEach(entries::add);
    entries.forEach(entry -> onTheWay.add(entry.getDeclaringClass()));
  }

  /** Those that are on the way to the change stand several times, and so are chosen more often. */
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

  private static List<Body> testsAndTheirHelpers(Subject subject) throws IOException {
    List<Body> all = new Bytecode(subject.paths("tests")).bodies().toList();
    List<Body> found = new ArrayList<>();
    for (Body body : all) {
      String name = body.name().replaceAll("^lambda\\$(\\w+)\\$\\d+$", "$1");
      boolean isOfTheClass = subject.all("test").stream().anyMatch(t -> t.startsWith(body.owner()));
      boolean setsUp = name.matches("<init>|<clinit>|(?i)(setUp|before|init).*");
      if (subject.all("test").contains(body.owner() + "#" + name) || isOfTheClass && setsUp) {
        found.add(body);
      }
    }
    Set<Call> called = new HashSet<>();
    found.forEach(body -> called.addAll(body.calls()));
    all.stream().filter(body -> called.contains(callOf(body))).forEach(found::add);
    return found;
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
      level.stream().map(Api::callOf).filter(seen::add).forEach(callees::add);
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
      String home = callee.name().replaceAll("^lambda\\$(\\w+)\\$\\d+$", "$1");
      if (!home.equals(callee.name()) && home.equals(body.name())) {
        return body.owner().equals(callee.owner());
      }
      for (Call call : body.calls()) {
        boolean isAlike =
            call.name().equals(callee.name()) && call.descriptor().equals(callee.descriptor());
        if (isAlike && areRelated(call.owner(), callee.owner())) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean areRelated(String one, String other) {
    try {
      Class<?> first = original.loadClass(one);
      Class<?> second = original.loadClass(other);
      boolean isOwn = first.getClassLoader() == original;
      return isOwn && (first.isAssignableFrom(second) || second.isAssignableFrom(first));
    } catch (ClassNotFoundException | LinkageError unknown) {
      return false;
    }
  }

  private static Call callOf(Body body) {
    return new Call(body.owner(), body.name(), body.descriptor());
  }

  private static Call callOf(Member member) {
    String owner = member.getDeclaringClass().getName();
    if (member instanceof Constructor<?> constructor) {
      return new Call(owner, "<init>", Type.getConstructorDescriptor(constructor));
    }
    return new Call(owner, member.getName(), Type.getMethodDescriptor((Method) member));
  }
}
