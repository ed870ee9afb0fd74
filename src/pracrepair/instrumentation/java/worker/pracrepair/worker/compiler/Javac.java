package pracrepair.worker.compiler;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import pracrepair.worker.Message;

/** Compiles in memory, again and again, with one set of options and one class path. */
final class Javac {
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

  private final List<String> options = new ArrayList<>();
  private final Map<String, Api> originals = new HashMap<>();
  private final MemoryFiles files;

  Javac(List<String> given, List<String> classPath) throws IOException {
    StandardJavaFileManager disk = COMPILER.getStandardFileManager(null, Locale.ROOT, null);
    JavaFileManager combined = disk;
    for (Iterator<String> rest = given.iterator(); rest.hasNext(); ) {
      String option = rest.next();
      if (option.equals("--release") || option.startsWith("--release=")) {
        String release = option.contains("=") ? option.split("=")[1] : rest.next();
        combined = Release.over(disk, release);
        options.addAll(Arrays.asList("-source", release, "-target", release));
      } else if (!disk.handleOption(option, rest)) {
        options.add(option);
      }
    }
    options.add("-Xlint:-options");
    List<File> entries = new ArrayList<>();
    classPath.forEach(entry -> entries.add(new File(entry)));
    disk.setLocation(StandardLocation.CLASS_PATH, entries);
    disk.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
    files = new MemoryFiles(combined);
  }

  Message compile(Message request) throws IOException {
    List<JavaFileObject> sources = new ArrayList<>();
    for (String file : request.texts("file")) {
      sources.add(MemoryFile.source(new File(file), request.values("text").get(sources.size())));
    }
    List<String> all = new ArrayList<>(options);
    all.addAll(request.texts("flag"));
    files.begin(request.classes(), request.texts("absent"));
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    StringWriter printed = new StringWriter();
    Message reply = new Message();
    boolean compiled;
    try {
      compiled = COMPILER.getTask(printed, files, diagnostics, all, null, sources).call();
    } catch (RuntimeException refusal) { // A bad option, or an annotation processor that threw.
      printed.append(refusal.toString());
      compiled = false;
    }
    if (!compiled) {
      for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
        describe(diagnostic, reply);
      }
      return reply.add("failed", printed.toString());
    }
    Map<String, byte[]> classes =
        request.has("method") ? new Splice(request, files).classes() : files.written();
    for (Map.Entry<String, byte[]> made : classes.entrySet()) {
      reply.add("class", made.getKey()).add("bytecode", made.getValue());
      if (request.has("compare")) {
        Api before = original(made.getKey());
        if (before != null) {
          new Api(made.getValue()).differences(before).forEach(name -> reply.add("changed", name));
        }
      }
      if (request.has("parts")) {
        ClassParts.compare(made.getKey(), files.original(made.getKey()), made.getValue(), reply);
      }
    }
    return files.hasGenerated() ? reply.add("generated", "") : reply;
  }

  /** Forgets classes whose files have changed. */
  void forget(Set<String> classes) {
    originals.keySet().removeAll(classes);
    files.forget(classes);
  }

  private Api original(String name) throws IOException {
    if (!originals.containsKey(name)) {
      byte[] bytecode = files.original(name);
      originals.put(name, bytecode == null ? null : new Api(bytecode));
    }
    return originals.get(name);
  }

  private static void describe(Diagnostic<? extends JavaFileObject> diagnostic, Message reply) {
    JavaFileObject source = diagnostic.getSource();
    reply
        .add("severity", diagnostic.getKind().name())
        .add("file", source == null ? "" : source.getName())
        .add("line", Long.toString(diagnostic.getLineNumber()))
        .add("text", diagnostic.getMessage(Locale.ROOT));
  }
}
