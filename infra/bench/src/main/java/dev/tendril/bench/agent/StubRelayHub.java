package dev.tendril.bench.agent;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.OutboxRelayRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPInputStream;

/** Confirms and counts an agent's readings. A real hub would compete with the agent for CPU. */
final class StubRelayHub implements AutoCloseable {
  private final HttpServer server;
  private final AtomicLong readings = new AtomicLong();

  StubRelayHub(int port) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/", exchange -> answer(exchange, 503, Map.of()));
    server.createContext("/v1/relay/readings", this::confirm);
    server.start();
  }

  long readings() {
    return readings.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void confirm(HttpExchange exchange) throws IOException {
    InputStream body = exchange.getRequestBody();
    boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
    InputStream json = zipped ? new GZIPInputStream(body) : body;
    List<OutboxBatch> batches =
        JsonMappers.TEXT.readValue(json, OutboxRelayRequest.class).parcels();
    batches.forEach(batch -> readings.addAndGet(batch.readings().size()));
    var received = new OutboxRelayRequest.Outcome("0".repeat(48), null);
    answer(
        exchange,
        200,
        new OutboxRelayRequest.Delivery(Collections.nCopies(batches.size(), received)));
  }

  private static void answer(HttpExchange exchange, int status, Object json) throws IOException {
    try (exchange) {
      byte[] bytes = JsonMappers.TEXT.writeValueAsBytes(json);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
