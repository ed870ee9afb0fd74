package pracrepair.probes;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import pracrepair.coverage.Code;
import pracrepair.coverage.Lines;
import pracrepair.coverage.Steps;
import pracrepair.values.Renderer;

/** Adds probes to the project's classes as they load. It adds no member and no local variable. */
public final class Transformer implements ClassFileTransformer {
  private final SourceFiles files;
  private final boolean steps;
  private final String watched;
  private final boolean keepsValues;

  private Transformer(SourceFiles files, boolean steps, String watched, boolean keepsValues) {
    this.keepsValues = keepsValues;
    this.watched = watched;
    this.files = files;
    this.steps = steps;
  }

  public static void start(Properties settings, Instrumentation instrumentation)
      throws IOException {
    int productionFiles = Integer.parseInt(settings.getProperty("production.files"));
    SourceFiles files = new SourceFiles(Paths.get(settings.getProperty("files")), productionFiles);
    File output = new File(settings.getProperty("output"));
    boolean steps = settings.getProperty("mode").equals("steps");
    String watched = settings.getProperty("watched", "");
    String described = settings.getProperty("described", "");
    if (!described.isEmpty()) {
      Renderer.configure(settings, instrumentation);
    }
    if (steps) {
      Steps.start(output, watched, described);
    } else {
      Lines.start(output);
    }
    instrumentation.addTransformer(new Transformer(files, steps, watched, !described.isEmpty()));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    // A redefinition starts from bytes that have our probes already.
    if (loader == null || name == null || redefined != null || !files.mayHold(name)) {
      return null;
    }
    Set<String> tooLarge = new HashSet<>();
    while (true) {
      try {
        return probed(bytes, domain, tooLarge);
      } catch (MethodTooLargeException error) {
        unmeasured(name + "#" + error.getMethodName(), "it is too large for probes");
        if (!tooLarge.add(error.getMethodName() + error.getDescriptor())) {
          return null;
        }
      } catch (RuntimeException error) {
        // The JVM would drop it without a word.
        unmeasured(name, error.toString());
        return null;
      }
    }
  }

  private void unmeasured(String name, String reason) {
    if (!steps) {
      Lines.unmeasured(name.replace('/', '.') + ": " + reason);
    }
  }

  private byte[] probed(byte[] bytes, ProtectionDomain domain, Set<String> tooLarge) {
    ClassReader reader = new ClassReader(bytes);
    ClassNode type = new ClassNode();
    reader.accept(type, 0);
    int file =
        files.fileOf(type.name, type.sourceFile, domain == null ? null : domain.getCodeSource());
    if (file < 0) {
      return null;
    }
    for (MethodNode method : type.methods) {
      boolean written = (method.access & Opcodes.ACC_SYNTHETIC) == 0;
      if ((written || method.name.startsWith("lambda$"))
          && !tooLarge.contains(method.name + method.desc)) {
        Probes lines = new LineProbes(method, file, files);
        if (!steps) {
          lines.insert();
        } else if (lines.firstSlot() >= 0) {
          addSteps(type, method, file);
        }
      }
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private void addSteps(ClassNode type, MethodNode method, int file) {
    String owner = type.name.replace('/', '.');
    new StepProbes(owner, method, file, new HeapProbes(method, files, watched), keepsValues)
        .insert();
    // A record's own text is made by the JDK, where no probe sees which fields it reads.
    if ((method.name + method.desc).equals("toString()Ljava/lang/String;")
        && !(type.superName.equals("java/lang/Record")
            && (method.access & Opcodes.ACC_FINAL) != 0)) {
      Code.describesItself(owner);
    }
  }
}
