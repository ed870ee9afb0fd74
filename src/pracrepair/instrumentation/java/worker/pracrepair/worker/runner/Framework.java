package pracrepair.worker.runner;

import java.util.List;

/** Drives one test framework, in the version that the project has. */
interface Framework {
  /** Runs the selected tests of these outer classes, and returns those that hold none of its. */
  List<String> run(List<String> outerClasses);
}
