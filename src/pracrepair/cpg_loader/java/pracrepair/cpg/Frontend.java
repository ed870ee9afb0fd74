package pracrepair.cpg;

import com.github.javaparser.JavaParser;
import com.github.javaparser.ParserConfiguration;
import com.github.javaparser.ast.CompilationUnit;
import com.github.javaparser.ast.Node;
import com.github.javaparser.symbolsolver.JavaSymbolSolver;
import com.github.javaparser.symbolsolver.javaparsermodel.JavaParserFacade;
import flatgraph.DiffGraphApplier;
import io.joern.dataflowengineoss.DefaultSemantics;
import io.joern.dataflowengineoss.layers.dataflows.OssDataFlow;
import io.joern.javasrc2cpg.astcreation.AstCreator;
import io.joern.javasrc2cpg.passes.OuterClassRefPass;
import io.joern.x2cpg.ValidationMode;
import io.joern.x2cpg.X2Cpg;
import io.joern.x2cpg.datastructures.Global;
import io.joern.x2cpg.passes.callgraph.MethodRefLinker;
import io.joern.x2cpg.passes.frontend.MetaDataPass;
import io.joern.x2cpg.passes.frontend.TypeNodePass;
import io.shiftleft.codepropertygraph.generated.Cpg;
import io.shiftleft.codepropertygraph.generated.Languages;
import io.shiftleft.semanticcpg.layers.LayerCreatorContext;
import java.util.List;
import scala.Option;
import scala.collection.concurrent.TrieMap;
import scala.jdk.javaapi.CollectionConverters;

/** Runs Joern's Java frontend on one file at a time. */
final class Frontend {
  private final Solver solver;
  private final JavaParser parser =
      new JavaParser(
          new ParserConfiguration()
              .setLanguageLevel(ParserConfiguration.LanguageLevel.BLEEDING_EDGE)
              .setAttributeComments(false));

  Frontend(ClassFiles classes) {
    JavaParserFacade.clearInstances(); // They would keep the solver of the classes before an edit.
    solver = new Solver(classes);
  }

  /**
   * Returns the types that a source declares, or none if it cannot be parsed. {@code dataFlow} adds
   * the edges of control flow, control dependence and data flow.
   */
  List<Object> analyse(String source, boolean dataFlow) {
    CompilationUnit unit = parser.parse(source).getResult().orElse(null);
    if (unit == null || unit.getParsed() != Node.Parsedness.PARSED) {
      return List.of();
    }
    JavaSymbolSolver symbols = solver.forOneFile();
    symbols.inject(unit);
    Global global = new Global();
    AstCreator creator =
        new AstCreator(
            "Part.java",
            unit,
            Option.empty(),
            global,
            symbols,
            false,
            new TrieMap<>(),
            ValidationMode.valueOf("Disabled"),
            false);
    Cpg cpg = Cpg.empty();
    DiffGraphApplier.applyDiff(cpg.graph(), creator.createAst());
    new OuterClassRefPass(cpg).createAndApply();
    if (dataFlow) {
      new MetaDataPass(cpg, Languages.JAVASRC, "", Option.empty()).createAndApply();
      TypeNodePass.withRegisteredTypes(
              CollectionConverters.asScala(global.usedTypes().keySet()).toList(), cpg)
          .createAndApply();
      X2Cpg.applyDefaultOverlays(cpg);
      new OssDataFlow(OssDataFlow.defaultOpts(), DefaultSemantics.apply())
          .run(new LayerCreatorContext(cpg, Option.empty()));
    } else {
      new MethodRefLinker(cpg).createAndApply();
    }
    return Export.types(cpg.graph());
  }
}
