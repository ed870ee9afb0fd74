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
  private final Channel channel;
  private final Message setup;
  private final ClassStore probed;
  private final ClassStore plain;
  private final Map<String, Replay> versions = new HashMap<>();

  Explorer(Channel channel, Message setup) throws IOException {
    this.channel = channel;
    this.setup = setup;
    probed = new ClassStore(setup, "inputs.CallProbes");
    plain = new ClassStore(setup, "runner.LoopGuard");
    Secrets.configure(setup.texts("secret"));
  }

  void serve() throws InterruptedException {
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
      } else if (request.has("package")) {
        spell(request, reply);
      } else {
        isReusable = new Batch(version(request), request).runInto(reply);
      }
      channel.send(isReusable ? reply : reply.add("spent", ""));
    }
  }

  @SuppressWarnings("unchecked")
  private boolean record(Message request, Message reply) throws InterruptedException {
    ((BiConsumer<List<String>, List<String>>) probed.guard)
        .accept(setup.texts("testFolder"), request.texts("changed"));
    Recorder.start();
    ClassLoader loader = new PatchLoader(probed, request.classes());
    TestServer.run(channel, setup, request, () -> loader);
    Recorder.stop(reply);
    return !Deadline.passed;
  }

  private void spell(Message request, Message reply) {
    TypeNames names = new TypeNames(request.text("package"));
    for (String program : request.texts("program")) {
      reply.add("source", Spelling.of(program, version(request), names));
    }
    names.imports().forEach(name -> reply.add("import", name));
  }

  private Replay version(Message request) {
    return versions.computeIfAbsent(
        request.text("version"), name -> new Replay(new PatchLoader(plain, request.classes())));
  }
}
