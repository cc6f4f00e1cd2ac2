package dev.tendril.servicetest;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.ReadingSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A fake ingest-service, from which the service under test learns the queues of readings. */
public final class IngestStub {
  private final Map<String, ReadingSource> sources = new ConcurrentHashMap<>();
  private final TestBrokerClient broker;

  /** Serves on loopback, and sends heartbeats, for as long as the JVM lasts. */
  public IngestStub(TestBrokerClient broker) {
    this.broker = broker;
    HttpServer server;
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/internal/sources", this::answer);
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    var heartbeat = Map.of("service", "ingest", "id", "stub", "url", url, "ready", true);
    var unused =
        Executors.newSingleThreadScheduledExecutor()
            .scheduleWithFixedDelay(
                () -> broker.broadcast("presence", heartbeat), 0, 500, MILLISECONDS);
  }

  /** Adds a source of readings, with one queue and no filter query. */
  public void define(String name, String type) {
    sources.put(name, new ReadingSource(name, type, null, 1, null, 0));
    broker.broadcast("sources", name);
  }

  /** Sets how long the source's readings are kept; null for ever. */
  public void retain(String name, @Nullable Duration retention) {
    sources.put(name, new ReadingSource(name, source(name).type(), null, 1, retention, 0));
    broker.broadcast("sources", name);
  }

  public ReadingSource source(String name) {
    return requireNonNull(sources.get(name), name);
  }

  private void answer(HttpExchange call) throws IOException {
    try (call) {
      if (call.getRequestMethod().equals("PUT")) { // to /internal/sources/NAME/algorithm
        ReadingSource old = source(Path.of(call.getRequestURI().getPath()).getName(2).toString());
        int version = JsonMappers.TEXT.readTree(call.getRequestBody()).required("version").asInt();
        sources.put(old.name(), new ReadingSource(old.name(), old.type(), null, 1, null, version));
        call.sendResponseHeaders(204, -1);
      } else {
        call.getResponseHeaders().set("Content-Type", "application/json");
        call.sendResponseHeaders(200, 0);
        call.getResponseBody().write(JsonMappers.TEXT.writeValueAsBytes(sources.values()));
      }
    }
  }
}
