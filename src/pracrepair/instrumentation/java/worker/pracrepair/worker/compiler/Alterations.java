package pracrepair.worker.compiler;

import java.util.Set;
import java.util.function.BiFunction;

/** Finds the methods whose code differs between two versions of a class. */
public final class Alterations implements BiFunction<byte[], byte[], Set<Integer>> {
  /** Returns the methods' hashes, or null if the declarations differ too. */
  @Override
  public Set<Integer> apply(byte[] before, byte[] after) {
    ClassParts old = new ClassParts(before);
    ClassParts now = new ClassParts(after);
    return old.isDeclaredAs(now) ? old.alteredIn(now) : null;
  }
}
