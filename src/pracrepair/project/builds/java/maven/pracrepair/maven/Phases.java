package pracrepair.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;

/** How far past {@code test} a build must go: for a sibling's jar, or for Failsafe's tests. */
final class Phases {
  private static final int MOST_INTEGRATION_CLASSES = 25;
  private static final List<String> STARTING_GOALS = Arrays.asList("start", "up", "run-war");
  private static final List<String> STARTING_NOTHING =
      Arrays.asList("jacoco-maven-plugin", "build-helper-maven-plugin");

  /** Whether Failsafe's tests run. */
  final boolean integrates;

  /** Whether there are some that do not. */
  final boolean leavesTestsOut;

  private final List<MavenProject> projects;

  /** {@code wish} is always, never, or auto: if they are few and start no service. */
  Phases(List<MavenProject> projects, Reactor reactor, String wish) throws IOException {
    this.projects = projects;
    long classes = 0;
    for (MavenProject project : projects) {
      classes += reactor.isTested(project) ? integrationClasses(project) : 0;
    }
    boolean affordable =
        classes <= MOST_INTEGRATION_CLASSES && projects.stream().noneMatch(Phases::startsServices);
    integrates = classes > 0 && (wish.equals("always") || wish.equals("auto") && affordable);
    leavesTestsOut = classes > 0 && !integrates;
  }

  String last() {
    if (integrates) {
      return "post-integration-test";
    }
    return projects.stream().anyMatch(this::isNeededAsJar) ? "package" : "test";
  }

  /** How many times a module will come to its tests. */
  int testExecutions(MavenProject project) {
    long surefire =
        executions(project, "maven-surefire-plugin", "test").stream()
            .filter(
                execution -> execution.getPhase() == null || execution.getPhase().equals("test"))
            .count();
    return (int) Math.max(1, surefire) + (integrates ? failsafe(project).size() : 0);
  }

  /** Whether its jar holds other classes than those it compiled. */
  static boolean isRepackaged(MavenProject project) {
    return !executions(project, "maven-shade-plugin", "shade").isEmpty()
        || !executions(project, "jarjar-maven-plugin", "jarjar").isEmpty();
  }

  private boolean isNeededAsJar(MavenProject sibling) {
    for (MavenProject project : projects) {
      for (Dependency dependency : project.getDependencies()) {
        boolean isOnSibling =
            dependency.getArtifactId().equals(sibling.getArtifactId())
                && dependency.getGroupId().equals(sibling.getGroupId());
        if (isOnSibling && (isRepackaged(sibling) || isAttached(dependency))) {
          return true;
        }
      }
      if (project != sibling && Reactor.copies(project, sibling)) {
        return true;
      }
    }
    return false;
  }

  /** Maven stands a folder in for a sibling's main jar and for that of its tests, and no other. */
  private static boolean isAttached(Dependency dependency) {
    String classifier = dependency.getClassifier();
    boolean isUsual = classifier == null || classifier.isEmpty() || classifier.equals("tests");
    return !isUsual || dependency.getType().matches("zip|war|tar\\.gz");
  }

  private static long integrationClasses(MavenProject project) throws IOException {
    Path sources = Paths.get(project.getBuild().getTestSourceDirectory()).getParent();
    List<PluginExecution> executions = failsafe(project);
    if (executions.isEmpty() || !Files.isDirectory(sources)) {
      return 0;
    }
    boolean hasOwnNames =
        executions.stream()
            .anyMatch(one -> String.valueOf(one.getConfiguration()).contains("<include"));
    String names = hasOwnNames ? "IT[A-Z]\\w*|\\w*(IT|Integration)\\w*" : "IT\\w*|\\w*IT(Case)?";
    try (Stream<Path> files = Files.walk(sources)) {
      String pattern = "(" + names + ")\\.(java|kt|groovy)";
      long found = files.filter(file -> file.getFileName().toString().matches(pattern)).count();
      return hasOwnNames ? Math.max(1, found) : found;
    }
  }

  private static boolean startsServices(MavenProject project) {
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        boolean starts =
            "pre-integration-test".equals(execution.getPhase())
                || execution.getGoals().stream().anyMatch(STARTING_GOALS::contains);
        if (starts && !STARTING_NOTHING.contains(plugin.getArtifactId())) {
          return true;
        }
      }
    }
    return project.getDependencies().stream()
        .anyMatch(dependency -> dependency.getGroupId().equals("org.testcontainers"));
  }

  private static List<PluginExecution> failsafe(MavenProject project) {
    return executions(project, "maven-failsafe-plugin", "integration-test");
  }

  private static List<PluginExecution> executions(MavenProject project, String name, String goal) {
    List<PluginExecution> all = new ArrayList<>();
    for (Plugin plugin : project.getBuildPlugins()) {
      if (plugin.getArtifactId().equals(name)) {
        all.addAll(plugin.getExecutions());
      }
    }
    return all.stream()
        .filter(one -> one.getGoals().contains(goal) && !"none".equals(one.getPhase()))
        .collect(Collectors.toList());
  }
}
