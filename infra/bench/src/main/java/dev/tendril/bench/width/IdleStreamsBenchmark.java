package dev.tendril.bench.width;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.harness.ParallelJobRunner;
import dev.tendril.model.JsonMappers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Measures the heap that an idle event stream holds, among 10,000 and among 1,000, and then sends
 * an alert that every one of them must get.
 */
final class IdleStreamsBenchmark implements AutoCloseable {
  private static final int SUBSCRIPTIONS = 1_000;
  private static final int FEW = 1_000;
  private static final int MANY = 10_000;
  private static final int TIMEOUT_MILLIS = 60_000;

  private record EventStream(Socket socket, BufferedReader lines) {
    void skipTo(String text) throws IOException {
      long deadline = System.currentTimeMillis() + TIMEOUT_MILLIS;
      String line;
      do {
        line = lines.readLine();
        if (line == null
            || line.contains("problem+json")
            || System.currentTimeMillis() > deadline) {
          throw new IllegalStateException("A stream never got " + text);
        }
      } while (!line.contains(text));
    }
  }

  private final BenchmarkHttpClient admin;
  private final String[] subscriptions = new String[SUBSCRIPTIONS];
  private final List<EventStream> streams = new ArrayList<>();

  private IdleStreamsBenchmark(BenchmarkHttpClient admin) {
    this.admin = admin;
  }

  static BenchmarkResult measure() throws Exception {
    try (var hub = BenchmarkHubProcess.start("-Xmx512m");
        var benchmark = new IdleStreamsBenchmark(hub.admin())) {
      benchmark.subscribe();
      long none = hub.program().liveHeapBytes();
      benchmark.openUpTo(FEW);
      double few = (hub.program().liveHeapBytes() - none) / 1e3 / FEW;
      benchmark.openUpTo(MANY);
      double many = (hub.program().liveHeapBytes() - none) / 1e3 / MANY;
      var alert = Map.<String, Object>of("secondsToAlertAll", benchmark.secondsToAlertAll());
      return new BenchmarkResult(many, few, "kB of heap for each stream", hub.figures(alert));
    }
  }

  private void subscribe() throws Exception {
    admin.define("Siren", "sirens", Map.of("properties", Map.of("level", "number")));
    ParallelJobRunner.run(
        16,
        SUBSCRIPTIONS,
        (client, number) ->
            subscriptions[number] =
                admin.subscribe("query", "SELECT id FROM Siren WHERE level > 0"));
  }

  /** Plain sockets, since an HTTP client would need a thread or large buffers for each. */
  private void openUpTo(int count) throws IOException {
    String request =
        """
        GET %s/notifications HTTP/1.1\r
        Host: %s\r
        Authorization: Bearer %s\r
        Accept: text/event-stream\r
        \r
        """;
    int before = streams.size();
    while (streams.size() < count) {
      Socket socket = new Socket(admin.url().getHost(), admin.url().getPort());
      var lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      String path = subscriptions[streams.size() % SUBSCRIPTIONS];
      streams.add(new EventStream(socket, lines));
      socket.setSoTimeout(TIMEOUT_MILLIS);
      String text = request.formatted(path, admin.url().getAuthority(), admin.key());
      socket.getOutputStream().write(text.getBytes(UTF_8));
    }
    for (EventStream opened : streams.subList(before, count)) {
      opened.skipTo("\"state\":\"active\"");
    }
  }

  private double secondsToAlertAll() throws IOException {
    var reading = Map.of("subject", "gate", "values", Map.of("level", 1));
    long start = System.nanoTime();
    admin.send("sirens", JsonMappers.TEXT.writeValueAsBytes(reading));
    for (EventStream stream : streams) {
      stream.skipTo("\"kind\":\"enter\"");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  @Override
  public void close() throws IOException {
    for (EventStream stream : streams) {
      stream.socket().close();
    }
  }
}
