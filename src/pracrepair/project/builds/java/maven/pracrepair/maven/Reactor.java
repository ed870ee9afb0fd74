package pracrepair.maven;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.ProjectDependencyGraph;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;

/**
 * Narrows a build to the modules that matter. Maven's own {@code -am -amd} would leave out what the
 * dependants need, and would test all that it builds.
 */
final class Reactor {
  private final List<MavenProject> all;
  private final Set<MavenProject> tested = new HashSet<>();
  private final Set<MavenProject> built = new HashSet<>();

  /**
   * Tests the modules that hold `subjects` or `changed`, and those that depend on the latter. Those
   * with an artifact id in `unbuildable` are left out, with all that depend on them.
   */
  Reactor(
      MavenSession session, List<String> subjects, List<String> changed, List<String> unbuildable) {
    all = new ArrayList<>(session.getProjects());
    ProjectDependencyGraph graph = session.getProjectDependencyGraph();
    subjects.forEach(path -> tested.add(holderOf(path)));
    for (String path : changed) {
      MavenProject holder = holderOf(path);
      tested.add(holder);
      if (holder != null && graph != null) {
        tested.addAll(graph.getDownstreamProjects(holder, true));
        all.stream().filter(other -> pluginsName(other, holder)).forEach(tested::add);
      }
    }
    if (graph == null || tested.isEmpty() || tested.contains(null)) {
      tested.remove(null);
      tested.addAll(all);
    }
    if (graph == null) {
      built.addAll(all);
      return;
    }
    for (MavenProject project : all) {
      if (unbuildable.contains(project.getArtifactId())) {
        tested.remove(project);
        tested.removeAll(graph.getDownstreamProjects(project, true));
      }
    }
    tested.forEach(project -> build(project, graph));
    List<MavenProject> kept = new ArrayList<>(all);
    if (kept.retainAll(built)) {
      session.setProjects(kept);
    }
  }

  /** A plugin may fork the build, with copies of its projects. */
  boolean isTested(MavenProject project) {
    return tested.contains(project) || !all.contains(project);
  }

  /** A line for each module that is not tested: `unbuilt` or `untested`, a tab, and its folder. */
  List<String> leftOut() {
    List<String> lines = new ArrayList<>();
    for (MavenProject project : all) {
      if (!tested.contains(project) && !isAggregate(project)) {
        lines.add((built.contains(project) ? "untested" : "unbuilt") + "\t" + project.getBasedir());
      }
    }
    return lines;
  }

  private void build(MavenProject project, ProjectDependencyGraph graph) {
    if (built.add(project)) {
      graph.getUpstreamProjects(project, false).forEach(needed -> build(needed, graph));
      for (MavenProject other : all) {
        if (pluginsName(project, other)) {
          build(other, graph);
        }
      }
    }
  }

  /** Whether the dependency plugin copies or unpacks the sibling's jar. */
  static boolean copies(MavenProject project, MavenProject sibling) {
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-dependency-plugin");
    return plugin != null && names(plugin, sibling);
  }

  /** A plugin can use a sibling that is no dependency, such as an annotation processor. */
  private static boolean pluginsName(MavenProject project, MavenProject sibling) {
    return project.getBuildPlugins().stream().anyMatch(plugin -> names(plugin, sibling));
  }

  private static boolean names(Plugin plugin, MavenProject sibling) {
    StringBuilder text = new StringBuilder().append(plugin.getConfiguration());
    plugin.getExecutions().forEach(execution -> text.append(execution.getConfiguration()));
    String artifact = sibling.getArtifactId();
    return text.indexOf("<artifactId>" + artifact + "<") >= 0
        || text.indexOf(":" + artifact + ":") >= 0
        || text.indexOf("../" + sibling.getBasedir().getName() + "/") >= 0;
  }

  /** The innermost module around a path, or null if that has no code of its own. */
  private MavenProject holderOf(String file) {
    Path path = Paths.get(file);
    MavenProject holder = null;
    for (MavenProject project : all) {
      Path folder = project.getBasedir().toPath().normalize();
      if (path.startsWith(folder)
          && (holder == null || folder.startsWith(holder.getBasedir().toPath().normalize()))) {
        holder = project;
      }
    }
    return holder == null || isAggregate(holder) ? null : holder;
  }

  private static boolean isAggregate(MavenProject project) {
    return "pom".equals(project.getPackaging());
  }
}
