package pracrepair.worker.compiler;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import pracrepair.worker.Channel;
import pracrepair.worker.Message;

/** Keeps javac warm. It runs no test, so no patch can cost us its warmth. */
public final class CompileServer {
  private CompileServer() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Channel channel = Channel.open(arguments);
    Map<List<List<String>>, Javac> compilers = new HashMap<>();
    while (true) {
      Message request = channel.receive();
      if (request.has("stale")) {
        compilers.values().forEach(javac -> javac.forget(new HashSet<>(request.texts("stale"))));
      }
      List<String> options = request.texts("option");
      List<String> path = request.texts("path");
      List<List<String>> key = Arrays.asList(options, path);
      if (!compilers.containsKey(key)) {
        compilers.put(key, new Javac(options, path));
      }
      channel.send(compilers.get(key).compile(request));
    }
  }
}
