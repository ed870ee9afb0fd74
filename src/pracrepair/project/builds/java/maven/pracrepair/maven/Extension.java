package pracrepair.maven;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import pracrepair.json.Json;

/**
 * Writes down how the compiler and Surefire are configured at the moment they start, and steers
 * them as the file {@code request.properties} asks. Command-line properties could do neither: a POM
 * overrides them, and other plugins change the configuration while the build runs.
 */
@Named("pracrepair")
@Singleton
public final class Extension extends AbstractMavenLifecycleParticipant
    implements MojoExecutionListener {
  private final Path folder = Paths.get(System.getenv("PRACREPAIR_BUILD"));
  private final Properties request = new Properties();

  /** For each module, how many times it is yet to come to its tests. */
  private final Map<String, Integer> awaited = new HashMap<>();

  private final Set<String> testing = new HashSet<>();
  private Reactor reactor;
  private Phases phases;
  private int steps;

  public Extension() throws IOException {
    try (Reader reader = Files.newBufferedReader(folder.resolve("request.properties"))) {
      request.load(reader);
    }
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    reactor = new Reactor(session, lines("subjects"), lines("changed"), lines("unbuildable"));
    try {
      Files.write(folder.resolve("left-out.txt"), reactor.leftOut(), StandardCharsets.UTF_8);
      choosePhase(session);
    } catch (IOException error) {
      throw new MavenExecutionException("PracRepair cannot describe the build", error);
    }
    List<String> unwanted = requested("unwanted");
    for (MavenProject project : session.getProjects()) {
      if (!"pom".equals(project.getPackaging())) {
        awaited.put(project.getId(), phases.testExecutions(project));
      }
      for (Plugin plugin : project.getBuildPlugins()) {
        for (PluginExecution execution : plugin.getExecutions()) {
          List<String> goals = new ArrayList<>(execution.getGoals());
          goals.removeIf(goal -> unwanted.contains(plugin.getArtifactId() + ":" + goal));
          execution.setGoals(goals);
          if (goals.size() == 1
              && requested("early").contains(plugin.getArtifactId() + ":" + goals.get(0))
              && !"none".equals(execution.getPhase())) {
            execution.setPhase("process-test-classes");
          }
        }
      }
    }
  }

  private void choosePhase(MavenSession session) throws IOException {
    phases = new Phases(session.getProjects(), reactor, request.getProperty("integration"));
    if (phases.leavesTestsOut) {
      mark("without-integration-tests");
    }
    if (asked("pastTest") && !phases.last().equals("test")) {
      List<String> goals = new ArrayList<>(session.getGoals());
      goals.set(goals.lastIndexOf("test"), phases.last());
      session.getRequest().setGoals(goals);
      mark("past-test");
    }
  }

  private void mark(String name) throws IOException {
    Files.write(folder.resolve(name), new byte[0]);
  }

  @Override
  public synchronized void beforeMojoExecution(MojoExecutionEvent event)
      throws MojoExecutionException {
    Parameters mojo = new Parameters(event);
    try {
      switch (goal(event)) {
        case "maven-compiler-plugin:compile":
          steerCompiler(mojo, "skipMain");
          break;
        case "maven-compiler-plugin:testCompile":
          steerCompiler(mojo, "skip");
          break;
        case "maven-failsafe-plugin:integration-test":
        case "maven-surefire-plugin:test":
          describe(event, event.getProject().getTestClasspathElements());
          noteArrival(event.getProject(), mojo);
          steerSurefire(event.getProject(), mojo);
          break;
        default:
          // A project that was unpacked from an archive has no Git folder.
          mojo.set("failOnNoGitDirectory", false);
      }
    } catch (IOException | DependencyResolutionRequiredException error) {
      throw new MojoExecutionException("PracRepair cannot describe the build", error);
    }
  }

  @Override
  public synchronized void afterMojoExecutionSuccess(MojoExecutionEvent event)
      throws MojoExecutionException {
    try {
      if (goal(event).startsWith("maven-compiler-plugin:")) {
        describe(event, event.getProject().getCompileClasspathElements());
      }
    } catch (IOException | DependencyResolutionRequiredException error) {
      throw new MojoExecutionException("PracRepair cannot describe the build", error);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}

  private static String goal(MojoExecutionEvent event) {
    return event.getExecution().getArtifactId() + ":" + event.getExecution().getGoal();
  }

  private List<String> requested(String name) {
    String value = request.getProperty(name, "");
    return new ArrayList<>(Arrays.asList(value.isEmpty() ? new String[0] : value.split(",")));
  }

  private List<String> lines(String name) {
    String value = request.getProperty(name, "");
    return Arrays.asList(value.isEmpty() ? new String[0] : value.split("\n"));
  }

  private boolean asked(String name) {
    return Boolean.parseBoolean(request.getProperty(name));
  }

  private void steerCompiler(Parameters mojo, String skip) {
    mojo.set("debug", true);
    mojo.set("debuglevel", null);
    if (asked("lenient")) {
      mojo.set("failOnError", false);
    }
    if (!asked("compile")
        || lines("compiled").contains(String.valueOf(mojo.get("outputDirectory")))) {
      mojo.set(skip, true);
    }
  }

  /** Once every module has come as far as its last tests, all classes are compiled. */
  private void noteArrival(MavenProject project, Parameters surefire) throws IOException {
    String id = project.getId();
    if (!surefire.isTrue("skip") && !surefire.isTrue("skipTests")) {
      testing.add(id);
    }
    Integer left = awaited.computeIfPresent(id, (unused, count) -> count - 1);
    if (left != null && left <= 0 && testing.contains(id)) {
      awaited.remove(id);
      if (awaited.isEmpty()) {
        mark("described");
      }
    }
  }

  private void steerSurefire(MavenProject project, Parameters mojo) {
    if (!asked("test") || !reactor.isTested(project)) {
      mojo.set("skip", true);
    }
    mojo.set("reportsDirectory", new File(folder.toFile(), "reports/" + steps));
    mojo.set("testFailureIgnore", true);
    mojo.set("failIfNoTests", false);
    mojo.set("failIfNoSpecifiedTests", false);
    mojo.set("skipAfterFailureCount", 0);
    mojo.set("trimStackTrace", false);
    mojo.set("printSummary", true);
    mojo.set("redirectTestOutputToFile", true);
    mojo.set("disableXmlReport", false);
    mojo.set("statelessTestsetReporter", null);
    mojo.set("reportNameSuffix", null);
    String leading = request.getProperty("leadingArgLine");
    String trailing = request.getProperty("trailingArgLine");
    String ownArgLine = Objects.toString(mojo.get("argLine"), "");
    if (Objects.toString(mojo.get("forkCount"), "").trim().matches("0(\\.0*)?C?")
        || Objects.toString(mojo.get("forkMode"), "").matches("never|none")) {
      // The guard needs a JVM that runs nothing but the tests. It gets the options of Maven's.
      mojo.set("forkCount", "1");
      mojo.set("forkMode", "once");
      mojo.set("reuseForks", true);
      ownArgLine = optionsOfThisJvm();
    }
    mojo.set("argLine", String.join(" ", leading, ownArgLine, trailing).trim());
    List<Object> excludes = new ArrayList<>(requested("excludes"));
    if (!requested("includes").isEmpty()) {
      mojo.set("test", null);
      if (phases.testExecutions(project) > 1) {
        // Each execution keeps its own choice, or a class would run with another's settings.
        excludes.add(request.getProperty("allButIncludes"));
      } else {
        mojo.set("includesFile", null);
        mojo.set("includes", requested("includes"));
      }
    }
    if (!excludes.isEmpty()) {
      List<?> own = (List<?>) mojo.get("excludes");
      excludes.addAll(own == null || own.isEmpty() ? Arrays.asList("**/*$*") : own);
      mojo.set("excludes", excludes);
    }
  }

  private static String optionsOfThisJvm() {
    StringBuilder line = new StringBuilder();
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (!option.matches("-XX.*|-agentlib.*|-Djava.io.tmpdir=.*|.*\".*")) {
        line.append(" \"").append(option).append('"');
      }
    }
    return line.toString();
  }

  private void describe(MojoExecutionEvent event, List<String> classPath)
      throws IOException, DependencyResolutionRequiredException {
    MavenProject project = event.getProject();
    Parameters mojo = new Parameters(event);
    Map<String, Object> step = new LinkedHashMap<>();
    step.put("goal", event.getExecution().getGoal());
    step.put("execution", event.getExecution().getExecutionId());
    step.put("jar", project.getBuild().getFinalName());
    step.put("repackaged", Phases.isRepackaged(project));
    step.put("version", event.getExecution().getVersion());
    step.put("module", project.getArtifactId());
    step.put("directory", project.getBasedir());
    step.put("output", project.getBuild().getDirectory());
    step.put("classes", project.getBuild().getOutputDirectory());
    step.put("class_path", classPath);
    step.put("compile_class_path", project.getCompileClasspathElements());
    boolean main = event.getExecution().getGoal().equals("compile");
    step.put(
        "source_roots",
        main ? project.getCompileSourceRoots() : project.getTestCompileSourceRoots());
    step.put("resources", described(project.getResources()));
    step.put("test_resources", described(project.getTestResources()));
    step.put("parameters", mojo.all());
    step.put("java_home", mojo.javaHome());
    step.put("processor_path", mojo.processorPath());
    step.put("arg_line", lateBound(mojo.get("argLine"), project.getProperties()));
    step.put("user_properties", event.getSession().getUserProperties());
    Path partial = folder.resolve("step.partial");
    Files.write(partial, Json.of(step).getBytes(StandardCharsets.US_ASCII));
    Path whole = folder.resolve("step-" + (100000 + ++steps) + ".json");
    Files.move(partial, whole, StandardCopyOption.ATOMIC_MOVE);
  }

  private static List<Object> described(List<Resource> resources) {
    List<Object> all = new ArrayList<>();
    for (Resource resource : resources) {
      Map<String, Object> one = new LinkedHashMap<>();
      one.put("directory", resource.getDirectory());
      one.put("target_path", resource.getTargetPath());
      one.put("includes", resource.getIncludes());
      one.put("excludes", resource.getExcludes());
      one.put("filtering", resource.isFiltering());
      all.add(one);
    }
    return all;
  }

  private static String lateBound(Object argLine, Properties properties) {
    String line = argLine == null ? "" : argLine.toString();
    for (String name : properties.stringPropertyNames()) {
      line = line.replace("@{" + name + "}", properties.getProperty(name));
    }
    return line;
  }
}
