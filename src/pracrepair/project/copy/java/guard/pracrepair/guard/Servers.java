package pracrepair.guard;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Is asked by the JDK before it speaks to a server. It knows the servers of this JVM, and asks
 * PracRepair about any other: outside_servers.py is the other half.
 */
public final class Servers {
  private static final long ANSWER_LASTS_NANOS = 1_000_000_000;
  private static final Set<Object> BOUND = Collections.newSetFromMap(new WeakHashMap<>());
  private static final Map<String, Long> PERMITTED = new ConcurrentHashMap<>();

  /** Null if every server may be reached. */
  private static InetSocketAddress pracRepair;

  private static boolean isPatched;

  private Servers() {}

  static void configure(int port, boolean patched) throws IOException {
    pracRepair = new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    isPatched = patched;
  }

  public static void bind(Object socket, Object address) {
    if (address != null && !(address instanceof InetSocketAddress)) {
      Guard.create(address.toString());
    }
    synchronized (BOUND) {
      BOUND.add(socket);
    }
  }

  public static void connect(Object address) throws IOException {
    reach("tcp", address);
  }

  /** The destination is an address or a packet. Without one, it is what the socket is tied to. */
  public static void send(Object socket, Object destination) throws IOException {
    Object address = destination instanceof SocketAddress ? destination : null;
    if (destination instanceof DatagramPacket
        && ((DatagramPacket) destination).getAddress() != null) {
      address = ((DatagramPacket) destination).getSocketAddress();
    } else if (address == null && socket instanceof DatagramSocket) {
      address = ((DatagramSocket) socket).getRemoteSocketAddress();
    } else if (address == null) {
      address = ((DatagramChannel) socket).getRemoteAddress();
    }
    reach("udp", address);
  }

  private static void reach(String protocol, Object address) throws IOException {
    if (pracRepair == null || address == null || address.equals(pracRepair)) {
      return;
    }
    if (!(address instanceof InetSocketAddress)) {
      ask("unix", Names.followed(Shadow.placed(address.toString())), 0, true, address.toString());
      return;
    }
    InetSocketAddress remote = (InetSocketAddress) address;
    InetAddress host = remote.getAddress();
    if (host == null) {
      return; // The JDK refuses an unresolved address.
    }
    boolean local =
        host.isLoopbackAddress()
            || host.isAnyLocalAddress()
            || NetworkInterface.getByInetAddress(host) != null;
    if (!(local && protocol.equals("tcp") && isServedHere(remote))) {
      ask(protocol, host.getHostAddress(), remote.getPort(), local, remote.getHostString());
    }
  }

  private static boolean isServedHere(InetSocketAddress remote) {
    List<Object> sockets;
    synchronized (BOUND) {
      sockets = new ArrayList<>(BOUND);
    }
    for (Object socket : sockets) {
      SocketAddress bound = addressOf(socket);
      if (remote.equals(bound) || new InetSocketAddress(remote.getPort()).equals(anyHost(bound))) {
        return true;
      }
    }
    return false;
  }

  /** One spelling for the wildcards of IPv4 and IPv6. Any other address gives null. */
  private static SocketAddress anyHost(SocketAddress address) {
    InetSocketAddress bound =
        address instanceof InetSocketAddress ? (InetSocketAddress) address : null;
    return bound != null && bound.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(bound.getPort())
        : null;
  }

  /** Null once the socket is closed. */
  private static SocketAddress addressOf(Object socket) {
    if (socket instanceof ServerSocket) {
      ServerSocket server = (ServerSocket) socket;
      return server.isClosed() ? null : server.getLocalSocketAddress();
    }
    try {
      return ((NetworkChannel) socket).getLocalAddress();
    } catch (IOException closed) {
      return null;
    }
  }

  private static void ask(String protocol, Object host, int port, boolean local, String name) {
    String question =
        isPatched + "\t" + protocol + "\t" + host + "\t" + port + "\t" + local + "\t" + name + "\n";
    Long answered = PERMITTED.get(question);
    if ((answered != null && System.nanoTime() - answered < ANSWER_LASTS_NANOS) || isOurLine()) {
      return;
    }
    IOException failure = null;
    try (Socket line = new Socket(Proxy.NO_PROXY)) {
      line.connect(pracRepair);
      line.getOutputStream().write(question.getBytes(StandardCharsets.UTF_8));
      if (line.getInputStream().read() == 'y') {
        PERMITTED.put(question, System.nanoTime());
        return;
      }
    } catch (IOException error) {
      failure = error;
    }
    if (isPatched) {
      throw new SecurityException(
          "PracRepair does not let patched code reach " + name + (port == 0 ? "" : ":" + port),
          failure);
    }
  }

  /** Whether this is the connection on which a test JVM of ours takes its orders. */
  private static boolean isOurLine() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().equals("pracrepair.worker.Channel")) {
        return true;
      }
    }
    return false;
  }
}
