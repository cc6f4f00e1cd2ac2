package dev.tendril.standalone;

import dev.tendril.embedded.Ports;
import dev.tendril.embedded.StartFailure;
import dev.tendril.model.Component;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Option;

/** Where a hub keeps its data, and where its gateway listens. */
final class Placement {
  private static final String LOOPBACK = "127.0.0.1";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The folder for data, keys and logs (default: ~/.tendril).")
  Path data = Path.of(System.getProperty("user.home"), ".tendril");

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The gateway's port (default: 8080; 0 takes any that is free).")
  int port = 8080;

  @Option(
      names = "--bind",
      paramLabel = "ADDR",
      description = "The gateway's address (default: 127.0.0.1, this machine alone).")
  InetAddress bind = InetAddress.getLoopbackAddress();

  /** Tries the port before anything slow has started. */
  void checkPort() {
    if (port < 0 || port > 65_535) {
      throw new StartFailure("--port must be between 0 and 65535");
    }
    try {
      port = Ports.probe(bind, port);
    } catch (IOException e) {
      String reason = String.valueOf(e.getMessage());
      throw new StartFailure(
          reason.contains("in use")
              ? "port %d is in use; stop what listens there, or choose another with --port"
                  .formatted(port)
              : "cannot listen on %s port %d: %s".formatted(bind.getHostAddress(), port, reason),
          e);
    }
  }

  /** The gateway's address, as seen from this machine. */
  URI url() {
    try {
      String host = bind.isAnyLocalAddress() ? LOOPBACK : bind.getHostAddress();
      return new URI("http", null, host, port, null, null, null);
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The settings that say where a service listens. Only the gateway is ever public. */
  Map<String, String> of(Component service) {
    return service == Component.GATEWAY
        ? Map.of(
            "server.address",
            bind.getHostAddress(),
            "server.port",
            String.valueOf(port),
            "tendril.advertise",
            url().getHost())
        : Map.of("server.address", LOOPBACK, "server.port", "0");
  }
}
