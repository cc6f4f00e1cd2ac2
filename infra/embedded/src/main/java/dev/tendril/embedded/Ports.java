package dev.tendril.embedded;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds ports for servers that will bind them a little later. */
public final class Ports {
  private static final int ATTEMPTS = 100;

  private Ports() {}

  /**
   * The wanted port if it is free. For 0, one below those that the system hands out, since any of
   * those might be given to another program in the meantime.
   */
  public static int probe(InetAddress address, int wanted) throws IOException {
    for (int attempt = 1; ; attempt++) {
      int port = wanted != 0 ? wanted : ThreadLocalRandom.current().nextInt(10_000, 20_000);
      try (var socket = new ServerSocket(port, 1, address)) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        if (wanted != 0 || attempt == ATTEMPTS) {
          throw taken;
        }
      }
    }
  }
}
