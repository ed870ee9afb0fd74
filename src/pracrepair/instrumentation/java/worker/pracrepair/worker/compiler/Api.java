package pracrepair.worker.compiler;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** What other files are compiled against: a class's header, signatures and constant values. */
final class Api extends ClassVisitor {
  /** Stands for a change that can affect a file which never spells its name. */
  private static final String ANY_FILE = "*";

  private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;

  /** Each declaration, with the word by which other files would refer to it. */
  private final Map<List<Object>, String> declarations = new HashMap<>();

  private String className;
  private boolean local;

  Api(byte[] bytecode) {
    super(Opcodes.ASM9);
    byte[] readable = bytecode.clone();
    readable[7] = Opcodes.V1_8; // ASM refuses newer versions, whose declarations read the same.
    new ClassReader(readable).accept(this, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
  }

  Set<String> differences(Api before) {
    Set<String> words = new TreeSet<>();
    if (!local) {
      addMissingFrom(before, words);
      before.addMissingFrom(this, words);
    }
    return words;
  }

  private void addMissingFrom(Api other, Set<String> words) {
    declarations.forEach(
        (declaration, word) -> {
          if (!other.declarations.containsKey(declaration)) {
            words.add(word);
          }
        });
  }

  private void declare(String word, int access, Object... parts) {
    if ((access & HIDDEN) == 0) {
      declarations.put(Arrays.asList(access, Arrays.asList(parts)), word);
    }
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    className = name;
    declare(ANY_FILE, access, signature, parent, Arrays.toString(interfaces));
  }

  @Override
  public void visitOuterClass(String owner, String name, String descriptor) {
    local = true;
  }

  @Override
  public void visitPermittedSubclass(String subclass) {
    declare(ANY_FILE, 0, subclass);
  }

  @Override
  public void visitInnerClass(String name, String outer, String simpleName, int access) {
    if (className.equals(outer)) {
      declare(simpleName, access, name);
    }
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String type, String signature, Object constant) {
    String word = (access & Opcodes.ACC_ENUM) == 0 ? name : ANY_FILE;
    declare(word, access, name, type, signature, constant);
    return null;
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String type, String signature, String[] thrown) {
    String word = name.equals("<init>") ? className.replaceAll(".*[/$]", "") : name;
    // A for loop and a try statement call these without a word.
    if ((access & Opcodes.ACC_ABSTRACT) != 0 || name.equals("iterator") || name.equals("close")) {
      word = ANY_FILE;
    }
    if (!name.equals("<clinit>")) {
      declare(word, access, name, type, signature, Arrays.toString(thrown));
    }
    return null;
  }
}
