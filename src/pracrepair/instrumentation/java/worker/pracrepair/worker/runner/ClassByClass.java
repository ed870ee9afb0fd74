package pracrepair.worker.runner;

import java.util.ArrayList;
import java.util.List;

/** A framework whose test classes do not depend on each other. */
abstract class ClassByClass implements Framework {
  final Selection selection;
  final Reporter reporter;

  ClassByClass(Selection selection, Reporter reporter) {
    this.selection = selection;
    this.reporter = reporter;
  }

  /** Returns false if the classes hold no test of this framework that is selected. */
  abstract boolean runClasses(List<Class<?>> classes) throws ReflectiveOperationException;

  @Override
  public final List<String> run(List<String> outerClasses) {
    List<String> left = new ArrayList<>();
    for (String outer : outerClasses) {
      if (reporter.isOver()) {
        break;
      }
      reporter.turnTo(outer);
      selection.isolate();
      try {
        if (!runOrWiden(outer)) {
          left.add(outer);
        }
      } catch (ReflectiveOperationException | LinkageError unloadable) {
        reporter.notRun(outer, "", unloadable);
      }
    }
    return left;
  }

  private boolean runOrWiden(String outer) throws ReflectiveOperationException {
    List<Class<?>> classes = new ArrayList<>();
    for (String name : selection.classesIn(outer)) {
      classes.add(selection.load(name));
    }
    if (runClasses(classes)) {
      return true;
    }
    boolean widened = false;
    for (Class<?> type : classes) {
      widened |= recognises(type) && selection.widen(type.getName());
    }
    return widened && runClasses(classes);
  }

  /** Whether the class holds any test of this framework, selected or not. */
  abstract boolean recognises(Class<?> type);
}
