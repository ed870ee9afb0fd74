package pracrepair.cpg;

import com.github.javaparser.ast.Node;
import com.github.javaparser.ast.expr.Expression;
import com.github.javaparser.ast.type.Type;
import com.github.javaparser.resolution.TypeSolver;
import com.github.javaparser.resolution.UnsolvedSymbolException;
import com.github.javaparser.resolution.declarations.ResolvedReferenceTypeDeclaration;
import com.github.javaparser.resolution.model.SymbolReference;
import com.github.javaparser.resolution.types.ResolvedType;
import com.github.javaparser.symbolsolver.JavaSymbolSolver;
import com.github.javaparser.symbolsolver.javassistmodel.JavassistFactory;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Supplier;
import javassist.CtClass;

/**
 * Gives Joern its types, from compiled classes.
 *
 * <p>JavaParser's work can grow exponentially with nested generic calls and lambdas. It is bounded
 * by counting the types that are looked up, which unlike a clock gives the same graph on every
 * machine. What exceeds the bound stays unresolved.
 */
final class Solver implements TypeSolver {
  private static final int LOOKUPS_FOR_A_NODE = 100_000;
  private static final int OVERRUNS_FOR_A_FILE = 10;

  private final ClassFiles classes;
  private final Map<String, SymbolReference<ResolvedReferenceTypeDeclaration>> known =
      new HashMap<>();
  private boolean resolving;
  private int lookups;

  Solver(ClassFiles classes) {
    this.classes = classes;
  }

  JavaSymbolSolver forOneFile() {
    return new Symbols();
  }

  @Override
  public SymbolReference<ResolvedReferenceTypeDeclaration> tryToSolveType(String name) {
    if (resolving && ++lookups > LOOKUPS_FOR_A_NODE) {
      throw new Overrun();
    }
    SymbolReference<ResolvedReferenceTypeDeclaration> found = known.get(name);
    if (found == null) {
      found = find(name);
      known.put(name, found);
    }
    return found;
  }

  /** JavaParser writes a dot before a nested class too. */
  private SymbolReference<ResolvedReferenceTypeDeclaration> find(String name) {
    CtClass type = classes.get(name);
    if (type != null) {
      return SymbolReference.solved(JavassistFactory.toTypeDeclaration(type, this));
    }
    int dot = name.lastIndexOf('.');
    return dot < 0
        ? SymbolReference.unsolved()
        : find(name.substring(0, dot) + '$' + name.substring(dot + 1));
  }

  @Override
  public TypeSolver getParent() {
    return null;
  }

  @Override
  public void setParent(TypeSolver parent) {
    throw new UnsupportedOperationException();
  }

  /** An error, because JavaParser goes on after an exception. */
  private static final class Overrun extends Error {
    private static final long serialVersionUID = 1;
  }

  /** Remembers each outcome, since Joern asks again for every link of a chain of calls. */
  private final class Symbols extends JavaSymbolSolver {
    private final Map<Node, Object> declarations = new IdentityHashMap<>();
    private final Map<Node, Object> types = new IdentityHashMap<>();
    private int overruns;

    Symbols() {
      super(Solver.this);
    }

    @Override
    public <T> T resolveDeclaration(Node node, Class<T> kind) {
      return kind.cast(once(declarations, node, () -> super.resolveDeclaration(node, kind)));
    }

    @Override
    public <T> T toResolvedType(Type type, Class<T> kind) {
      return kind.cast(once(types, type, () -> super.toResolvedType(type, ResolvedType.class)));
    }

    @Override
    public ResolvedType calculateType(Expression expression) {
      return (ResolvedType) once(types, expression, () -> super.calculateType(expression));
    }

    private Object once(Map<Node, Object> outcomes, Node node, Supplier<Object> resolve) {
      if (resolving) { // JavaParser's own questions have other answers while it infers a lambda's
        // types.
        return resolve.get();
      }
      Object outcome = outcomes.computeIfAbsent(node, key -> attempt(node, resolve));
      if (outcome instanceof RuntimeException failure) {
        throw failure;
      }
      return outcome;
    }

    private Object attempt(Node node, Supplier<Object> resolve) {
      if (overruns >= OVERRUNS_FOR_A_FILE && node instanceof Expression) {
        return new UnsolvedSymbolException("");
      }
      resolving = true;
      lookups = 0;
      try {
        return resolve.get();
      } catch (RuntimeException failure) {
        return failure;
      } catch (Overrun | StackOverflowError endless) {
        overruns++;
        return new UnsolvedSymbolException("");
      } finally {
        resolving = false;
      }
    }
  }
}
