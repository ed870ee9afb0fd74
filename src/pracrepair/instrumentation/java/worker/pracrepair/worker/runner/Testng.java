package pracrepair.worker.runner;

import java.beans.Expression;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ISuite;
import org.testng.ISuiteListener;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestNG;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;
import org.testng.xml.XmlSuite;

/**
 * TestNG 6.8 and later. It always gets the build's whole suite, for the sake of suite-wide setup
 * and of prerequisites in other classes, and we choose among the methods that it finds.
 */
final class Testng
    implements Framework, ISuiteListener, IMethodInterceptor, IInvokedMethodListener {
  private final Selection selection;
  private final Reporter reporter;
  private final Set<String> found = new HashSet<>();
  private final Set<String> chosen = new HashSet<>();
  private final Map<String, Integer> invocations = new HashMap<>();

  Testng(Selection selection, Reporter reporter) {
    this.selection = selection;
    this.reporter = reporter;
  }

  @Override
  public List<String> run(List<String> outerClasses) {
    TestNG testng = new TestNG(false);
    testng.setVerbose(0);
    boolean hasSuiteFile = selection.setup.has("suiteFile");
    if (hasSuiteFile) {
      testng.setTestSuites(selection.setup.texts("suiteFile"));
    } else {
      Class<?>[] classes = testClasses();
      if (classes.length == 0) {
        return outerClasses;
      }
      testng.setTestClasses(classes);
    }
    if (selection.setup.has("group")) {
      testng.setGroups(String.join(",", selection.setup.texts("group")));
    }
    if (selection.setup.has("excludedGroup")) {
      testng.setExcludedGroups(String.join(",", selection.setup.texts("excludedGroup")));
    }
    listenTo(testng);
    reporter.turnTo(outerClasses.isEmpty() ? "" : outerClasses.get(0));
    testng.run();
    chosen.removeAll(invocations.keySet());
    chosen.forEach(id -> reporter.notRun(id, "", null));
    List<String> left = new ArrayList<>(outerClasses);
    left.removeIf(name -> hasSuiteFile || found.contains(name));
    return left;
  }

  @SuppressWarnings("deprecation")
  private void listenTo(TestNG testng) {
    try {
      testng.addListener((ITestNGListener) this);
    } catch (NoSuchMethodError ofAnOldVersion) {
      testng.addListener((Object) this);
    }
  }

  private Class<?>[] testClasses() {
    List<Class<?>> classes = new ArrayList<>();
    Set<String> names = new LinkedHashSet<>(selection.setup.texts("testClass"));
    names.addAll(selection.outerClasses());
    for (String name : names) {
      try {
        Class<?> type = selection.load(name);
        if (!Modifier.isAbstract(type.getModifiers()) && usesTestng(type)) {
          classes.add(type);
        }
      } catch (ClassNotFoundException | LinkageError unloadable) {
        reporter.notRun(name, "", unloadable);
      }
    }
    return classes.toArray(new Class<?>[0]);
  }

  private static boolean usesTestng(Class<?> type) {
    return type.isAnnotationPresent(Test.class)
        || Arrays.stream(type.getMethods())
            .flatMap(method -> Arrays.stream(method.getAnnotations()))
            .anyMatch(mark -> mark.annotationType().getPackage() == Factory.class.getPackage());
  }

  @Override
  public void onStart(ISuite started) {
    XmlSuite suite = started.getXmlSuite();
    Object none = call(new XmlSuite(), "getParallel");
    call(suite, "setParallel", none);
    suite.setDataProviderThreadCount(1);
    suite.getTests().forEach(test -> call(test, "setParallel", none));
  }

  @Override
  public void onFinish(ISuite finished) {}

  /** Calls a method whose types differ between the versions. */
  private static Object call(Object target, String method, Object... arguments) {
    try {
      return new Expression(target, method, arguments).getValue();
    } catch (Exception mismatch) {
      throw new IllegalStateException(mismatch);
    }
  }

  @Override
  public List<IMethodInstance> intercept(List<IMethodInstance> instances, ITestContext context) {
    List<ITestNGMethod> all = Arrays.asList(context.getAllTestMethods());
    for (ITestNGMethod method : all) {
      String outer = Selection.outer(method.getRealClass().getName());
      String id = idOf(method);
      found.add(outer);
      if (selection.everything ? !selection.skips(id) : selection.includes(outer, id)) {
        choose(method, all);
      }
    }
    return instances.stream()
        .filter(instance -> chosen.contains(idOf(instance.getMethod())))
        .sorted(
            Comparator.comparingInt(
                instance -> selection.imposed.rankOf(idOf(instance.getMethod()))))
        .collect(Collectors.toList());
  }

  private void choose(ITestNGMethod method, List<ITestNGMethod> all) {
    if (chosen.add(idOf(method))) {
      all.stream().filter(other -> needs(method, other)).forEach(other -> choose(other, all));
    }
  }

  private static boolean needs(ITestNGMethod method, ITestNGMethod other) {
    for (String group : method.getGroupsDependedUpon()) {
      if (Arrays.stream(other.getGroups()).anyMatch(name -> name.matches(group))) {
        return true;
      }
    }
    for (String name : method.getMethodsDependedUpon()) {
      // An inherited prerequisite is named after the class that declares it.
      boolean sameClass = other.getRealClass() == method.getRealClass();
      if (name.equals(idOf(other).replace('#', '.'))
          || sameClass && name.endsWith("." + other.getMethodName())
          || sameClass && idOf(other).replace('#', '.').matches(name)) {
        return true;
      }
    }
    return false;
  }

  private static String idOf(ITestNGMethod method) {
    return method.getRealClass().getName() + "#" + method.getMethodName();
  }

  @Override
  public void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    if (invoked.isTestMethod()) {
      int number = invocations.merge(idOf(method), 1, Integer::sum);
      reporter.started(idOf(method), result.getParameters().length == 0 ? "" : "#" + number);
    } else {
      reporter.started(method.getRealClass().getName(), "");
    }
  }

  @Override
  public void afterInvocation(IInvokedMethod invoked, ITestResult result) {
    Throwable thrown = result.getThrowable();
    boolean failed =
        result.getStatus() == ITestResult.FAILURE && !(thrown instanceof SkipException);
    Throwable failure = thrown == null ? new AssertionError() : thrown;
    reporter.finished(failed ? failure : null, result.getStatus() != ITestResult.SUCCESS);
  }
}
