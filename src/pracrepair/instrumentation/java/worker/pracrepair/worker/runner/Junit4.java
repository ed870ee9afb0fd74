package pracrepair.worker.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sortable;
import org.junit.runner.manipulation.Sorter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** JUnit 4. Only what 4.4 already had is called, unless the build selects by category. */
final class Junit4 extends ClassByClass {
  /**
   * {@code method[case](pkg.Class)}; JUnitParams writes {@code method(values) [0](pkg.Class)}. A
   * Kotlin method's name may hold round brackets.
   */
  private static final Pattern NAME =
      Pattern.compile(
          "(\\w+(?=\\([^)]*\\)[(\\[]|\\(.*\\) \\[)|.[^\\[]*)(.*)\\(([^()]+)\\)", Pattern.DOTALL);

  Junit4(Selection selection, Reporter reporter) {
    super(selection, reporter);
  }

  @Override
  boolean recognises(Class<?> type) {
    if (type.isAnnotationPresent(RunWith.class) || Junit3.hasSuite(type)) {
      return !Modifier.isAbstract(type.getModifiers());
    }
    boolean hasTests = junit.framework.Test.class.isAssignableFrom(type);
    for (Class<?> owner = type; owner != null && !hasTests; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        hasTests = hasTests || method.isAnnotationPresent(Test.class);
      }
    }
    return hasTests && !Modifier.isAbstract(type.getModifiers());
  }

  @Override
  boolean runClasses(List<Class<?>> classes) {
    boolean ran = false;
    for (Class<?> type : classes) {
      if (recognises(type)) {
        // Around the runner's making too, which calls the parameter sources.
        reporter.started(type.getName(), "");
        ran |= runClass(type);
        reporter.finished(null, false);
      }
    }
    return ran;
  }

  private boolean runClass(Class<?> type) {
    Runner runner = Request.aClass(type).getRunner();
    Chosen chosen = new Chosen(type.getName());
    if (!chosen.shouldRun(runner.getDescription())) {
      return false;
    }
    try {
      if (runner instanceof Filterable) { // Filter.apply has another signature in 4.4.
        ((Filterable) runner).filter(chosen);
      }
    } catch (NoTestsRemainException none) {
      return false;
    }
    if (selection.isOrdered() && runner instanceof Sortable) {
      ((Sortable) runner)
          .sort(new Sorter(Comparator.comparingInt(test -> rankOf(test, type.getName()))));
    }
    RunNotifier notifier = new RunNotifier();
    notifier.addListener(new Events(type.getName()));
    runner.run(notifier);
    return true;
  }

  private int rankOf(Description description, String root) {
    return description.getChildren().stream()
        .mapToInt(child -> rankOf(child, root))
        .max()
        .orElseGet(() -> selection.imposed.rankOf(idOf(description, root)));
  }

  private static String idOf(Description description, String root) {
    Matcher name = NAME.matcher(description.getDisplayName());
    if (!name.matches() || name.group(3).matches("(org\\.)?junit\\..*")) {
      return root;
    }
    // Cucumber has a feature's title in the place of a class.
    String owner = name.group(3);
    if (owner.contains(" ") || !owner.contains(".") && root.contains(".")) {
      owner = root;
    }
    boolean ofClass = name.group(1).startsWith("initializationError");
    return ofClass ? owner : owner + "#" + name.group(1).trim();
  }

  private static String labelOf(Description description) {
    Matcher name = NAME.matcher(description.getDisplayName());
    return name.matches() ? name.group(2) : "";
  }

  private final class Chosen extends Filter {
    private final String root;
    private final List<String> groups = selection.setup.texts("group");
    private final List<String> excluded = selection.setup.texts("excludedGroup");

    Chosen(String root) {
      this.root = root;
    }

    @Override
    public boolean shouldRun(Description description) {
      if (description.isSuite()) {
        return description.getChildren().stream().anyMatch(this::shouldRun);
      }
      String id = idOf(description, root);
      if (!id.contains("#")) { // The class cannot be run at all, which must be reported.
        return !selection.skips(id);
      }
      return selection.includes(root, id)
          && (groups.isEmpty() || belongs(description, id, groups))
          && (excluded.isEmpty() || !belongs(description, id, excluded));
    }

    private boolean belongs(Description description, String id, List<String> categories) {
      try {
        List<Annotation> annotations = new ArrayList<>(description.getAnnotations());
        annotations.addAll(Arrays.asList(selection.load(id.split("#")[0]).getAnnotations()));
        return annotations.stream()
            .filter(annotation -> annotation instanceof Category)
            .flatMap(annotation -> Arrays.stream(((Category) annotation).value()))
            .anyMatch(category -> isAmong(category, categories));
      } catch (ClassNotFoundException notNamedAfterAClass) {
        return false;
      }
    }

    private boolean isAmong(Class<?> category, List<String> names) {
      return category != null
          && (names.contains(category.getName())
              || isAmong(category.getSuperclass(), names)
              || Arrays.stream(category.getInterfaces()).anyMatch(type -> isAmong(type, names)));
    }

    @Override
    public String describe() {
      return "the selected tests";
    }
  }

  private final class Events extends RunListener {
    private final String root;
    private Description running;
    private Throwable failure;
    private boolean skipped;

    Events(String root) {
      this.root = root;
    }

    @Override
    public void testStarted(Description description) {
      running = description;
      failure = null;
      skipped = false;
      reporter.started(idOf(description, root), labelOf(description));
    }

    @Override
    public void testFailure(Failure failed) {
      if (running == null) {
        reporter.notRun(idOf(failed.getDescription(), root), "", failed.getException());
      } else if (failure == null) {
        failure = failed.getException();
      }
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
      testIgnored(failed.getDescription());
    }

    @Override
    public void testIgnored(Description description) {
      if (running != null) {
        skipped = true;
      } else if (description.isSuite()) {
        description.getChildren().forEach(this::testIgnored);
      } else {
        reporter.notRun(idOf(description, root), labelOf(description), null);
      }
    }

    @Override
    public void testFinished(Description description) {
      if (running != null) {
        running = null;
        reporter.finished(failure, skipped);
      }
    }
  }
}
