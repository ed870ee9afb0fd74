package pracrepair.worker.runner;

import java.lang.reflect.Modifier;
import java.util.List;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** JUnit 3.8 itself. Under a later JUnit, the later one runs tests of this style. */
final class Junit3 extends ClassByClass implements TestListener {
  private boolean inTest;
  private Throwable failure;
  private String root;

  Junit3(Selection selection, Reporter reporter) {
    super(selection, reporter);
  }

  @Override
  boolean recognises(Class<?> type) {
    return hasSuite(type)
        || Test.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers());
  }

  static boolean hasSuite(Class<?> type) {
    try {
      return Modifier.isStatic(type.getMethod("suite").getModifiers());
    } catch (NoSuchMethodException none) {
      return false;
    }
  }

  @Override
  boolean runClasses(List<Class<?>> classes) throws ReflectiveOperationException {
    TestResult result =
        new TestResult() {
          @Override
          protected void run(TestCase test) {
            if (selection.includes(root, idOf(test))) {
              super.run(test);
            }
          }
        };
    result.addListener(this);
    for (Class<?> type : classes) {
      if (recognises(type)) {
        root = type.getName();
        Test suite =
            hasSuite(type) ? (Test) type.getMethod("suite").invoke(null) : new TestSuite(type);
        reporter.started(root, "");
        suite.run(result);
        reporter.finished(null, false);
      }
    }
    return result.runCount() + result.errorCount() + result.failureCount() > 0;
  }

  private String idOf(Test test) {
    String owner = test.getClass().getName();
    boolean named = test instanceof TestCase && !owner.startsWith("junit.");
    return named ? owner + "#" + ((TestCase) test).getName() : root;
  }

  @Override
  public void startTest(Test test) {
    inTest = true;
    failure = null;
    reporter.started(idOf(test), "");
  }

  @Override
  public void addError(Test test, Throwable thrown) {
    if (inTest) {
      failure = thrown;
    } else {
      reporter.notRun(root, "", thrown);
    }
  }

  @Override
  public void addFailure(Test test, AssertionFailedError thrown) {
    addError(test, thrown);
  }

  @Override
  public void endTest(Test test) {
    inTest = false;
    reporter.finished(failure, false);
  }
}
