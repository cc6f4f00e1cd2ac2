package dev.tendril.e2e.faults;

import static dev.tendril.e2e.harness.Client.JSON;

import dev.tendril.e2e.harness.Checkout;
import dev.tendril.e2e.harness.Faults;
import dev.tendril.e2e.harness.Faults.Outage;
import dev.tendril.e2e.harness.Hub;
import dev.tendril.e2e.harness.Link;
import dev.tendril.e2e.harness.Ports;
import dev.tendril.e2e.harness.Run;
import dev.tendril.e2e.harness.Servers;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** A hub with all that a fault needs to get at it. */
final class Rig implements AutoCloseable {
  /** What a hub stands on, by the number of RabbitMQ's nodes. */
  enum Pair {
    EMBEDDED(0),
    RABBITMQ(1),
    CLUSTER(3);

    final int nodes;

    Pair(int nodes) {
      this.nodes = nodes;
    }
  }

  /** A service that outgrows it exits, which fails the round. */
  private static final String SMALL_HEAP = "-Xmx192m";

  private final Deque<Runnable> closings = new ArrayDeque<>();
  private final Pair pair;
  private Hub hub;
  private Servers servers;
  private Disk disk;
  private Link brokerLink;

  private Rig(Pair pair) {
    this.pair = pair;
  }

  /** The suite's hub, which costs no start. */
  static Rig shared() {
    var rig = new Rig(Faults.EXTERNAL ? Pair.RABBITMQ : Pair.EMBEDDED);
    rig.hub = Hub.shared();
    rig.servers = Servers.SHARED.orElse(null);
    return rig;
  }

  /** A split hub with small heaps, whose servers have a small disk. */
  static Rig own(Pair pair) throws IOException {
    var rig = new Rig(pair);
    // Also when a start fails or the run is interrupted: servers and mounts outlive this JVM.
    Runtime.getRuntime().addShutdownHook(new Thread(rig::close));
    rig.start();
    return rig;
  }

  Pair pair() {
    return pair;
  }

  Hub hub() {
    return hub;
  }

  boolean isOwn() {
    return disk != null;
  }

  /** None for the embedded pair. */
  Optional<Servers> servers() {
    return Optional.ofNullable(servers);
  }

  /** The servers' disk, if it is one that may be filled. */
  Optional<Disk> disk() {
    return Optional.ofNullable(disk).filter(Disk::mounted);
  }

  /** What the services reach a broker of one node through. */
  Optional<Link> brokerLink() {
    return Optional.ofNullable(brokerLink);
  }

  Outage killDatabase() throws IOException {
    return servers == null ? Faults.killEmbeddedDatabase(hub) : servers.kill("postgres");
  }

  Outage killBroker() throws SQLException {
    return servers == null ? Faults.killEmbeddedBroker(hub) : servers.kill("rabbitmq");
  }

  /** Does for PostgreSQL and RabbitMQ what a service manager would. */
  void startServers() {
    servers().ifPresent(each -> each.run("start"));
  }

  @Override
  public synchronized void close() {
    while (!closings.isEmpty()) {
      closings.pop().run();
    }
  }

  private void start() throws IOException {
    Path kept = Checkout.file("infra/e2e/target/faults-" + pair);
    Run.program("rm", "-rf", kept).exits(0);
    disk = Disk.make();
    closings.push(disk::close);
    var environment = new HashMap<String, String>();
    environment.put("TENDRIL_JAVA_OPTS", "-XX:TieredStopAtLevel=1 " + SMALL_HEAP);
    Path data = pair == Pair.EMBEDDED ? disk.root().resolve("hub") : kept;
    if (pair == Pair.EMBEDDED) {
      environment.putAll(throughLink(settleEmbeddedBroker(data)));
      closings.push(() -> keep(kept, data.resolve("logs")));
    } else {
      servers = new Servers(disk.root().resolve("servers"));
      closings.push(() -> servers.run("destroy"));
      servers.run("create", pair.nodes);
      closings.push(() -> keep(kept, servers.folder().resolve("rabbitmq/log")));
      environment.putAll(servers.environment());
      if (pair == Pair.RABBITMQ) {
        environment.putAll(throughLink(environment.get("TENDRIL_AMQP_URL")));
      }
    }
    hub = Hub.split(data, environment);
    closings.push(hub::close);
    hub.start();
  }

  /** Chooses the port and the password that a first start would, and returns the URL. */
  private static String settleEmbeddedBroker(Path data) throws IOException {
    int port = Ports.free();
    String password = UUID.randomUUID().toString();
    Files.writeString(
        Files.createDirectories(data.resolve("run")).resolve("broker.port"), "" + port);
    Files.writeString(Files.createDirectories(data.resolve("secrets")).resolve("broker"), password);
    return "amqp://tendril:%s@127.0.0.1:%d/tendril".formatted(password, port);
  }

  /** A variable that outranks the URL which the launcher gives the services. */
  private Map<String, String> throughLink(String url) {
    int port = URI.create(url).getPort();
    brokerLink = new Link(port);
    closings.push(brokerLink::close);
    String linked = url.replace(":" + port + "/", ":" + brokerLink.port() + "/");
    return Map.of(
        "SPRING_APPLICATION_JSON", JSON.writeValueAsString(Map.of("tendril.amqp.url", linked)));
  }

  private static void keep(Path kept, Path logs) {
    Run.program("sh", "-c", "mkdir -p \"$0\" && cp -r \"$1\" \"$0\" || true", kept, logs).exits(0);
  }
}
