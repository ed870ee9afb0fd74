package pracrepair.worker.runner;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import pracrepair.worker.Channel;
import pracrepair.worker.Message;
import pracrepair.worker.inputs.Recorder;
import pracrepair.worker.inputs.Replay;
import pracrepair.worker.inputs.Secrets;
import pracrepair.worker.inputs.Spelling;
import pracrepair.worker.inputs.TypeNames;

/** Records what tests call, and runs programs made from that on any version of the code. */
final class Explorer {
  private static final String LINE_PROBES = "inputs.LineProbes";

  private final Channel channel;
  private final Message setup;
  private final ClassStore plain;
  private final Map<String, Replay> versions = new HashMap<>();
  private ClassStore probed;
  private List<String> probedFor;

  Explorer(Channel channel, Message setup) throws IOException {
    this.channel = channel;
    this.setup = setup;
    plain = new ClassStore(setup, LINE_PROBES);
    Secrets.configure(setup.texts("secret"));
  }

  void serve() throws IOException, InterruptedException {
    JvmState clean = new JvmState();
    while (true) {
      Message request = channel.receive();
      Message reply = new Message().add("done", "");
      clean.restore();
      Deadline.passed = false;
      versions.keySet().removeAll(request.texts("forget"));
      boolean isReusable = true;
      if (request.has("changed")) {
        isReusable = record(request, reply);
      } else if (request.has("test")) {
        isReusable = runTests(request, loaderFor(request));
      } else if (request.has("package")) {
        spell(request, reply);
      } else {
        isReusable = new Batch(version(request), request).runInto(reply);
      }
      channel.send(isReusable ? reply : reply.add("spent", ""));
    }
  }

  @SuppressWarnings("unchecked")
  private boolean record(Message request, Message reply) throws IOException, InterruptedException {
    if (!request.texts("changed").equals(probedFor)) {
      probedFor = request.texts("changed");
      probed = new ClassStore(setup, "inputs.CallProbes");
      ((BiConsumer<List<String>, List<String>>) probed.guard)
          .accept(setup.texts("testFolder"), probedFor);
    }
    Recorder.start();
    ClassLoader loader = new PatchLoader(probed, request.classes());
    boolean hasEnded = !request.has("test") || runTests(request, loader);
    if (hasEnded) {
      Recorder.invent(request.texts("invent"), loader);
    }
    Recorder.stop(reply);
    return hasEnded;
  }

  private boolean runTests(Message request, ClassLoader loader) throws InterruptedException {
    TestServer.run(channel, setup, request, () -> loader);
    return !Deadline.passed;
  }

  private void spell(Message request, Message reply) throws IOException {
    TypeNames names = new TypeNames(request.text("package"));
    for (String program : request.texts("program")) {
      reply.add("source", Spelling.of(program, version(request), names));
    }
    names.imports().forEach(name -> reply.add("import", name));
  }

  private Replay version(Message request) throws IOException {
    if (!versions.containsKey(request.text("version"))) {
      versions.put(request.text("version"), new Replay(loaderFor(request)));
    }
    return versions.get(request.text("version"));
  }

  /** A version with other libraries or resources names a class path of its own. */
  private ClassLoader loaderFor(Message request) throws IOException {
    ClassStore store = request.has("reloaded") ? new ClassStore(request, LINE_PROBES) : plain;
    return new PatchLoader(store, request.classes());
  }
}
