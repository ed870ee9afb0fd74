package pracrepair.versions;

import org.objectweb.asm.Opcodes;

/** Lets ASM rewrite the classes of a JDK newer than itself, which it refuses for their version. */
public final class ClassVersion {
  private static final int MAJOR_VERSION = 7;

  private ClassVersion() {}

  /** Returns a copy of the class with a version that ASM reads. */
  public static byte[] lowered(byte[] original) {
    byte[] copy = original.clone();
    copy[MAJOR_VERSION] = (byte) Math.min(original[MAJOR_VERSION], Opcodes.V17);
    return copy;
  }

  /** Gives the rewritten class the original's version again, and returns it. */
  public static byte[] restored(byte[] rewritten, byte[] original) {
    rewritten[MAJOR_VERSION] = original[MAJOR_VERSION];
    return rewritten;
  }
}
