import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A network link on loopback, for as long as it runs: {@code java Link.java FROM:TO...}. */
@SuppressWarnings("DefaultPackage") // It runs from its source file.
final class Link {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private Link() {}

  public static void main(String[] pairs) throws IOException {
    for (String pair : pairs) {
      String[] ports = pair.split(":", 2);
      ServerSocket listener = new ServerSocket(Integer.parseInt(ports[0]), 50, LOOPBACK);
      new Thread(() -> accept(listener, Integer.parseInt(ports[1]))).start();
    }
  }

  private static void accept(ServerSocket listener, int target) {
    while (true) {
      try {
        join(listener.accept(), target);
      } catch (IOException nobodyThere) {
        // The caller will try again.
      }
    }
  }

  private static void join(Socket near, int target) throws IOException {
    try {
      Socket far = new Socket(LOOPBACK, target);
      new Thread(() -> carry(near, far)).start();
      new Thread(() -> carry(far, near)).start();
    } catch (IOException e) {
      near.close();
      throw e;
    }
  }

  private static void carry(Socket from, Socket to) {
    try (from;
        to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException ended) {
      // Either side may end it.
    }
  }
}
