package pracrepair.worker.runner;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6 with any engine. Only what every version of the launcher has is called. */
final class JunitPlatform extends ClassByClass implements TestExecutionListener {
  private final Launcher launcher = LauncherFactory.create();
  private final Set<TestDescriptor> ordered = new HashSet<>();
  private TestPlan plan;
  private String outerClass;
  private boolean reported;

  JunitPlatform(Selection selection, Reporter reporter) {
    super(selection, reporter);
  }

  @Override
  boolean recognises(Class<?> type) {
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    request.selectors(byName(type));
    return selection.everything || launcher.discover(request.build()).containsTests();
  }

  @Override
  boolean runClasses(List<Class<?>> classes) throws ClassNotFoundException {
    outerClass = Selection.outer(classes.get(0).getName());
    // A class that is nested in an abstract test runs only as a part of that test's subclasses.
    List<Class<?>> heirs = selection.heirsOf(outerClass);
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    // Whole classes and a filter, because selecting a method takes its parameter types.
    classes.forEach(type -> request.selectors(byName(type)));
    heirs.forEach(type -> request.selectors(byName(type)));
    String within = heirs.isEmpty() ? "" : outerClass + "$";
    request.filters(
        (PostDiscoveryFilter) test -> FilterResult.includedIf(isChosen(test, classes, within)));
    if (selection.setup.has("group")) {
      request.filters(TagFilter.includeTags(selection.setup.texts("group")));
    }
    if (selection.setup.has("excludedGroup")) {
      request.filters(TagFilter.excludeTags(selection.setup.texts("excludedGroup")));
    }
    request.configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
    request.configurationParameter("junit.vintage.execution.parallel.enabled", "false");
    reported = false;
    ordered.clear();
    launcher.execute(request.build(), this);
    return reported;
  }

  /** A framework such as Quarkus must load the class itself, as the context loader of discovery. */
  private DiscoverySelector byName(Class<?> type) {
    Thread.currentThread().setContextClassLoader(selection.loader());
    return DiscoverySelectors.selectClass(type.getName());
  }

  private boolean isChosen(TestDescriptor test, List<Class<?>> classes, String within) {
    String id = idOf(test);
    if (selection.isOrdered()) {
      test.getParent().filter(ordered::add).ifPresent(this::order);
    }
    if (!id.contains("#")) {
      return !selection.skips(id);
    }
    return id.startsWith(within)
        && classes.stream().anyMatch(type -> selection.includes(type.getName(), id));
  }

  /** Every version lets a filter do this. Only methods move: nested classes always run last. */
  private void order(TestDescriptor parent) {
    List<TestDescriptor> children = new ArrayList<>(parent.getChildren());
    children.sort(
        Comparator.comparingInt(
            child -> isMethod(child) ? selection.imposed.rankOf(idOf(child)) : Integer.MAX_VALUE));
    for (TestDescriptor child : children) {
      parent.removeChild(child);
      parent.addChild(child);
    }
  }

  private static boolean isMethod(TestDescriptor node) {
    return node.getSource().orElse(null) instanceof MethodSource;
  }

  private String idOf(TestDescriptor test) {
    List<TestDescriptor> path = pathTo(test, TestDescriptor::getParent);
    return idOf(path, TestDescriptor::getSource, test.isTest() ? test.getDisplayName() : "");
  }

  private static <T> List<T> pathTo(T node, Function<T, Optional<T>> parent) {
    List<T> path = new ArrayList<>();
    for (T step = node; step != null; step = parent.apply(step).orElse(null)) {
      path.add(0, step);
    }
    return path;
  }

  /** The outermost method on the path, in the class that runs it and not the one declaring it. */
  private <T> String idOf(List<T> path, Function<T, Optional<TestSource>> sourceOf, String name) {
    String owner = null;
    for (T node : path) {
      TestSource source = sourceOf.apply(node).orElse(null);
      if (source instanceof ClassSource) {
        owner = ((ClassSource) source).getClassName();
      } else if (source instanceof MethodSource) {
        MethodSource method = (MethodSource) source;
        return (owner == null ? method.getClassName() : owner) + "#" + method.getMethodName();
      }
    }
    owner = owner == null ? outerClass : owner;
    boolean ofClass = name.isEmpty() || name.equals("initializationError");
    return ofClass ? owner : owner + "#" + withoutCase(name);
  }

  private static String withoutCase(String name) {
    return name.replaceFirst("(?s)^(\\w+)\\([^)]*\\)(?:\\s*\\[.*)?$|(.)\\[.*", "$1$2").trim();
  }

  private String idOf(TestIdentifier test) {
    String name = test.isTest() ? test.getDisplayName() : "";
    String id = idOf(pathTo(test, plan::getParent), TestIdentifier::getSource, name);
    // Builds know an iteration of a Spock feature by its own name, which may hold its data.
    boolean isUnrolled = test.getUniqueId().contains("/[iteration:") && !name.isEmpty();
    return isUnrolled ? id.split("#")[0] + "#" + withoutCase(name) : id;
  }

  /** Display names may repeat, so an invocation is known by its number first. */
  private String labelOf(TestIdentifier test) {
    StringBuilder numbers = new StringBuilder();
    for (String segment : test.getUniqueId().split("/")) {
      if (segment.matches("\\[[a-z-]+:#\\d+]")) {
        numbers.append('[').append(segment.substring(segment.indexOf('#') + 1));
      }
    }
    String name = test.getDisplayName();
    if (numbers.length() == 0) {
      return name.matches("(?s)\\w+\\[.*]") ? name.substring(name.indexOf('[')) : "";
    }
    return name.startsWith(numbers.toString()) ? name : numbers + " " + name;
  }

  private static boolean isClass(TestIdentifier node) {
    return !node.isTest() && node.getSource().orElse(null) instanceof ClassSource;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public void executionSkipped(TestIdentifier node, String reason) {
    reported = true;
    if (plan.getChildren(node).isEmpty()) {
      reporter.notRun(idOf(node), labelOf(node), null);
    }
    plan.getChildren(node).forEach(child -> executionSkipped(child, reason));
  }

  @Override
  public void executionStarted(TestIdentifier node) {
    if (node.isTest() || isClass(node)) {
      reported = true;
      reporter.started(idOf(node), node.isTest() ? labelOf(node) : "");
    }
  }

  @Override
  public void executionFinished(TestIdentifier node, TestExecutionResult result) {
    boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
    Throwable failure = null;
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      failure = result.getThrowable().orElseGet(AssertionError::new);
    }
    if (node.isTest() || isClass(node)) {
      reporter.finished(failure, aborted);
    } else if (failure != null) { // A parameter source, a test factory or the engine itself.
      reported = true;
      reporter.notRun(idOf(node), "", failure);
    }
  }
}
