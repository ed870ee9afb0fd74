package pracrepair.watchdog;

import java.lang.instrument.ClassFileTransformer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes the methods that stopped an earlier JVM throw {@link UnknownError} at once, so that the
 * rest of their class can run. The build tools cannot all leave out a single method.
 *
 * <p>It rewrites the class file (JVMS chapter 4) by hand: a bytecode library would have to join the
 * class path of the tests.
 */
final class Disabler implements ClassFileTransformer {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int METHOD_REF = 10;
  private static final int NAME_AND_TYPE = 12;

  /** The size of each kind of constant, by its tag. */
  private static final int[] SIZES = {
    0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private final List<String> disabled;

  Disabler(List<String> disabled) {
    this.disabled = disabled;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    String prefix = String.valueOf(name).replace('/', '.') + "#";
    Set<String> methods = new HashSet<>();
    for (String method : disabled) {
      if (method.startsWith(prefix)) {
        methods.add(method.substring(prefix.length()));
      }
    }
    return methods.isEmpty() ? null : rewrite(bytes, methods);
  }

  private static byte[] rewrite(byte[] bytes, Set<String> methods) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    ByteBuffer out = ByteBuffer.allocate(2 * bytes.length + 100);
    in.getLong(); // The magic number and the version.
    String[] texts = readConstants(in);
    int added = texts.length;
    out.put(bytes, 0, in.position()).putChar(8, (char) (added + 6));
    putText(out, "java/lang/UnknownError").put((byte) CLASS).putChar((char) added);
    putText(putText(out, "<init>"), "()V");
    out.put((byte) NAME_AND_TYPE).putChar((char) (added + 2)).putChar((char) (added + 3));
    out.put((byte) METHOD_REF).putChar((char) (added + 1)).putChar((char) (added + 4));

    out.put(take(in, 6)); // The flags, this class and its superclass.
    out.put(take(in, 2 * copyChar(in, out))); // The interfaces.
    for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
      for (int members = copyChar(in, out); members > 0; members--) {
        copyChar(in, out);
        boolean chosen = methods.contains(texts[copyChar(in, out)]);
        copyChar(in, out);
        for (int attributes = copyChar(in, out); attributes > 0; attributes--) {
          boolean isCode = texts[copyChar(in, out)].equals("Code");
          byte[] content = take(in, in.getInt());
          content = chosen && isCode ? throwing(content, added + 1, added + 5) : content;
          out.putInt(content.length).put(content);
        }
      }
    }
    return Arrays.copyOf(out.put(in).array(), out.position());
  }

  private static String[] readConstants(ByteBuffer in) {
    String[] texts = new String[in.getChar()];
    for (int index = 1; index < texts.length; index++) {
      int tag = in.get();
      byte[] content = take(in, tag == UTF8 ? in.getChar() : SIZES[tag]);
      texts[index] = new String(content, StandardCharsets.UTF_8);
      if (SIZES[tag] == 8) {
        index++; // A long or a double takes two places.
      }
    }
    return texts;
  }

  /** A Code attribute for {@code new, dup, invokespecial, athrow}, with the old one's locals. */
  private static byte[] throwing(byte[] old, int type, int constructor) {
    ByteBuffer code = ByteBuffer.allocate(20).putChar((char) 2).put(old, 2, 2).putInt(8);
    code.put((byte) 0xbb).putChar((char) type).put((byte) 0x59);
    return code.put((byte) 0xb7).putChar((char) constructor).put((byte) 0xbf).array();
  }

  private static ByteBuffer putText(ByteBuffer out, String text) {
    out.put((byte) UTF8).putChar((char) text.length());
    return out.put(text.getBytes(StandardCharsets.US_ASCII));
  }

  private static int copyChar(ByteBuffer in, ByteBuffer out) {
    char value = in.getChar();
    out.putChar(value);
    return value;
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
