package pracrepair.recent;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * Compiles and runs tests on request. Requests and replies are files in a folder, since a test may
 * close or flood standard output, and no connection is allowed.
 */
public final class Worker {
  private Worker() {}

  /** The argument is the folder. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    PrintStream errors = System.err;
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    System.setErr(System.out);
    Guard.install();
    try {
      serve(folder);
    } catch (Exception | Error fault) {
      fault.printStackTrace(errors);
      Guard.halt();
    }
  }

  private static void serve(Path folder) throws Exception {
    Compiler compiler = new Compiler();
    Runner runner = new Runner();
    Path file = folder.resolve("request");
    while (true) {
      while (!Files.exists(file)) {
        Thread.sleep(4);
      }
      Request request = new Request(Files.readAllLines(file));
      Files.delete(file);
      List<String> reply = request.has("source") ? compiler.compile(request) : runner.run(request);
      Path partial = Files.write(folder.resolve("partial"), reply);
      Files.move(partial, folder.resolve("reply"), StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
