package pracrepair.worker;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The line to PracRepair, apart from the standard streams. When it breaks, this JVM ends. */
public final class Channel {
  private final BlockingQueue<Message> requests = new LinkedBlockingQueue<>();
  private final DataInputStream in;
  private final OutputStream out;

  private Channel(InputStream in, OutputStream out) {
    this.in = new DataInputStream(new BufferedInputStream(in));
    this.out = out;
  }

  /** The arguments are {@code socket PORT TOKEN} or {@code pipes REQUESTS REPLIES}. */
  public static Channel open(String[] arguments) throws IOException {
    Channel channel;
    if (arguments[0].equals("pipes")) {
      channel = new Channel(new FileInputStream(arguments[1]), new FileOutputStream(arguments[2]));
    } else {
      Socket socket = new Socket(Proxy.NO_PROXY);
      socket.connect(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[1])));
      socket.setTcpNoDelay(true);
      socket.getOutputStream().write(arguments[2].getBytes(StandardCharsets.US_ASCII));
      channel = new Channel(socket.getInputStream(), socket.getOutputStream());
    }
    // Outside the main thread group, where tests that count or interrupt threads do not meet it.
    ThreadGroup system = Thread.currentThread().getThreadGroup().getParent();
    Thread listener = new Thread(system, channel::listen, "pracrepair-channel");
    listener.setDaemon(true);
    listener.start();
    return channel;
  }

  public Message receive() throws InterruptedException {
    return requests.take();
  }

  public synchronized void send(Message message) {
    try {
      ByteArrayOutputStream frame = new ByteArrayOutputStream();
      DataOutputStream data = new DataOutputStream(frame);
      data.writeInt(0);
      for (Map.Entry<String, List<byte[]>> field : message.fields.entrySet()) {
        for (byte[] value : field.getValue()) {
          data.writeUTF(field.getKey());
          data.writeInt(value.length);
          data.write(value);
        }
      }
      out.write(ByteBuffer.wrap(frame.toByteArray()).putInt(0, frame.size() - 4).array());
    } catch (IOException parentIsGone) {
      Runtime.getRuntime().halt(1);
    }
  }

  private void listen() {
    try {
      while (true) {
        int left = in.readInt();
        Message message = new Message();
        while (left > 0) {
          String name = in.readUTF();
          byte[] value = new byte[in.readInt()];
          in.readFully(value);
          message.add(name, value);
          left -= 2 + name.length() + 4 + value.length;
        }
        requests.add(message);
      }
    } catch (IOException parentIsGone) {
      Runtime.getRuntime().halt(1);
    }
  }
}
