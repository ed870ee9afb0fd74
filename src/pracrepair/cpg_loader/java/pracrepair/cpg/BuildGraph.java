package pracrepair.cpg;

import io.joern.dataflowengineoss.DefaultSemantics;
import io.joern.dataflowengineoss.layers.dataflows.OssDataFlow;
import io.joern.javasrc2cpg.Config;
import io.joern.javasrc2cpg.JavaSrc2Cpg;
import io.joern.x2cpg.X2Cpg;
import io.joern.x2cpg.layers.Base;
import io.joern.x2cpg.passes.callgraph.MethodRefLinker;
import io.joern.x2cpg.passes.controlflow.CfgCreationPass;
import io.shiftleft.codepropertygraph.generated.Cpg;
import io.shiftleft.semanticcpg.layers.LayerCreatorContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.util.matching.Regex;

/**
 * Runs Joern. Arguments: the sources, the JDK's classes, a file that lists jars, the output folder,
 * and whether to add edges of data and control dependence.
 */
public final class BuildGraph {
  private BuildGraph() {}

  public static void main(String[] arguments) throws IOException {
    List<String> jars = Files.readAllLines(Path.of(arguments[2]));
    Config config =
        JavaSrc2Cpg.DefaultConfig()
            .withJdkPath(arguments[1])
            .withInferenceJarPaths(CollectionConverters.asScala(jars).toSet())
            .withDelombokMode("no-delombok");
    config.withInputPath(arguments[0]);
    config.withOutputPath("");
    // By default Joern skips whatever lies below a folder named test, build or target.
    config.withDefaultIgnoredFilesRegex(CollectionConverters.asScala(List.<Regex>of()).toSeq());

    Cpg cpg = new JavaSrc2Cpg().createCpg(config).get();
    LayerCreatorContext context = new LayerCreatorContext(cpg, Option.empty());
    if (Boolean.parseBoolean(arguments[4])) {
      X2Cpg.applyDefaultOverlays(cpg);
      new OssDataFlow(OssDataFlow.defaultOpts(), DefaultSemantics.apply()).run(context);
    } else {
      // Calls are linked on our side, and no tool reads dominators or control dependence.
      new Base().run(context);
      new CfgCreationPass(cpg).createAndApply();
      new MethodRefLinker(cpg).createAndApply();
    }
    new Export(cpg.graph(), new Libraries(jars)).writeTo(Path.of(arguments[3]));
  }
}
