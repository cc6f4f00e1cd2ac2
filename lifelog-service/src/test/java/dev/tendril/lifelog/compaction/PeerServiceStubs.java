package dev.tendril.lifelog.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.servicetest.TestBrokerClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Stands in for the services that pruning and a purge call: the gateway, a view, two queries. */
final class PeerServiceStubs implements AutoCloseable {
  /** The instances that were told to evict deleted segments. */
  final Set<String> evicted = ConcurrentHashMap.newKeySet();

  /** How far they say that they have read the change log. */
  volatile long position = Long.MAX_VALUE;

  private final List<HttpServer> servers = new ArrayList<>();
  private final ScheduledExecutorService heartbeats = Executors.newSingleThreadScheduledExecutor();

  PeerServiceStubs(TestBrokerClient broker, JwtService tokens) throws IOException {
    for (HubComponent service :
        List.of(HubComponent.GATEWAY, HubComponent.VIEW, HubComponent.QUERY, HubComponent.QUERY)) {
      String id = service + "-" + servers.size();
      var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext("/internal/", call -> answer(id, call));
      server.start();
      servers.add(server);
      URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
      var heartbeat = new InstanceHeartbeat(service, id, url, 0, true, false).signed(tokens);
      var unused =
          heartbeats.scheduleWithFixedDelay(
              () -> broker.broadcast("presence", heartbeat), 0, 500, MILLISECONDS);
    }
  }

  @Override
  public void close() {
    heartbeats.shutdown();
    servers.forEach(server -> server.stop(0));
  }

  private void answer(String id, HttpExchange call) throws IOException {
    try (call) {
      if (call.getRequestURI().getPath().endsWith("/deleted-segments")) {
        evicted.add(id);
      }
      call.getResponseHeaders().set("Content-Type", "application/json");
      call.sendResponseHeaders(200, 0);
      call.getResponseBody().write(("{\"number\": " + position + "}").getBytes(UTF_8));
    }
  }
}
