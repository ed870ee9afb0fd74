package pracrepair.cpg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import pracrepair.json.Json;

/**
 * Answers requests about one project until it is ended. A request is a number of strings, each
 * after its length, and its answer is a line of JSON after a zero byte.
 */
public final class Server {
  private static final String SAMPLE =
      """
      import java.util.*;
      class Sample extends ArrayList<String> {
        static int count = 0;
        int sum(Map<String, Integer> all) {
          for (String key : this) if (key.isEmpty()) throw new Error("" + count++);
          forEach(key -> all.put(key, 1));
          return all.get("") + size();
        }
      }
      """;

  private ClassFiles classes;
  private Frontend frontend;
  private CompiledCalls compiled;

  private Server() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream answers = System.out;
    System.setOut(System.err);
    DataInputStream requests = new DataInputStream(new BufferedInputStream(System.in));
    Server server = new Server();
    while (true) {
      List<String> request = new ArrayList<>();
      for (int count = requests.readInt(); count > 0; count--) {
        request.add(new String(requests.readNBytes(requests.readInt()), UTF_8));
      }
      Object answer = server.answer(request.get(0), request.subList(1, request.size()));
      answers.println("\0" + Json.of(answer));
    }
  }

  private Object answer(String verb, List<String> arguments) throws IOException {
    return switch (verb) {
      case "warm up" -> {
        Path jdk = Path.of(System.getProperty("java.home"));
        yield new Frontend(new ClassFiles(jdk, List.of())).analyse(SAMPLE, false);
      }
      case "open" -> open(arguments.stream().map(Path::of).toList());
      case "types" -> compiled.types();
      case "calls" -> compiled.named(arguments.get(0));
      case "analyse" -> analyse(arguments.get(0), Boolean.parseBoolean(arguments.get(1)));
      default -> throw new IllegalArgumentException(verb);
    };
  }

  /** Takes the JDK's home and the class path, and forgets all that was known of the classes. */
  private boolean open(List<Path> paths) throws IOException {
    if (classes != null) {
      classes.close();
    }
    classes = new ClassFiles(paths.get(0), paths.subList(1, paths.size()));
    compiled = new CompiledCalls(classes);
    frontend = null;
    return true;
  }

  private Object analyse(String source, boolean dataFlow) {
    if (frontend == null) {
      frontend = new Frontend(classes);
    }
    return frontend.analyse(source, dataFlow);
  }
}
