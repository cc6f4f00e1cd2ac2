package dev.tendril.bench.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import com.sun.net.httpserver.HttpServer;
import dev.tendril.bench.fleet.FleetWorkload;
import dev.tendril.bench.fleet.VanSimulator;
import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.model.JsonMappers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Times an alert on an otherwise idle hub, from sending its reading to a stream and a webhook. */
public final class QuietAlertBenchmark {
  private static final String SPEEDING = "SELECT id, speed FROM %s WHERE speed > 50";
  private static final int WARM_UP = 1_000;
  private static final int SAMPLES = 100;
  private static final long PAUSE_MILLIS = 50;

  /** Compares every pair of 6,000 readings, which keeps the cores busy for seconds. */
  private static final String HEAVY =
      "SELECT COUNT(*) AS n FROM HISTORY(Van) a, HISTORY(Van) b WHERE SQRT(a.speed * b.course) > a.battery";

  /** Median milliseconds from sending a reading to its 202, and to its alert. */
  private record Medians(double accepted, double alerted) {}

  private final BenchmarkHttpClient admin;
  private final BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
  private long sent;

  private QuietAlertBenchmark(BenchmarkHttpClient admin) {
    this.admin = admin;
  }

  public static BenchmarkResult measure() throws Exception {
    var receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      QuietAlertBenchmark benchmark = new QuietAlertBenchmark(hub.admin());
      BenchmarkHttpClient streamed = benchmark.subscribeToStream();
      BenchmarkHttpClient posted = benchmark.subscribeWebhook(receiver);
      benchmark.time(streamed, "Streamed", WARM_UP, 0);
      benchmark.time(posted, "Posted", WARM_UP, 0);
      Medians stream = benchmark.time(streamed, "Streamed", SAMPLES, PAUSE_MILLIS);
      Medians webhook = benchmark.time(posted, "Posted", SAMPLES, PAUSE_MILLIS);
      System.err.printf("Stream: %s. Webhook: %s%n", stream, webhook);
      Map<String, Object> each =
          Map.of(
              "stream", stream.alerted,
              "webhook", webhook.alerted,
              "streamBesideHeavyQuery", benchmark.besideHeavyQuery(streamed).alerted);
      double accepted = (stream.accepted + webhook.accepted) / 2;
      double slower = Math.max(stream.alerted, webhook.alerted);
      return new BenchmarkResult(slower, accepted, "milliseconds at the median", hub.figures(each));
    } finally {
      receiver.stop(0);
    }
  }

  private BenchmarkHttpClient subscribeToStream() throws IOException {
    BenchmarkHttpClient phone = define("Streamed");
    String subscription = admin.subscribe("query", SPEEDING.formatted("Streamed"));
    InputStream events = admin.events(subscription + "/notifications");
    Thread listener = new Thread(() -> listen(events), "stream");
    listener.setDaemon(true);
    listener.start();
    return phone;
  }

  private BenchmarkHttpClient subscribeWebhook(HttpServer receiver) throws IOException {
    receiver.createContext(
        "/",
        call -> {
          note(new String(call.getRequestBody().readAllBytes(), UTF_8));
          call.sendResponseHeaders(204, -1);
          call.close();
        });
    receiver.start();
    String host = "127.0.0.1:" + receiver.getAddress().getPort();
    BenchmarkHttpClient phone = define("Posted");
    admin.call("PUT", "/v1/webhook-hosts/" + host, "application/json", new byte[0]);
    var subscription = Map.of("query", SPEEDING.formatted("Posted"), "webhook", "http://" + host);
    admin.call("POST", "/v1/subscriptions", subscription);
    return phone;
  }

  private BenchmarkHttpClient define(String type) throws IOException {
    admin.define(type, type, Map.of("properties", Map.of("speed", "number")));
    return admin.withKey(Map.of("name", type, "role", "device", "sources", List.of(type)));
  }

  private void listen(InputStream events) {
    try (var lines = new BufferedReader(new InputStreamReader(events, UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        note(line.startsWith("data:") ? line : "");
      }
    } catch (IOException hubStopped) {
      // Expected at shutdown. An earlier failure loses an alert, which fails the run.
    }
  }

  private void note(String message) {
    if (message.contains("\"kind\":\"enter\"") || message.contains("\"kind\":\"exit\"")) {
      arrivals.add(System.nanoTime());
    }
  }

  /** Sends an even count of readings, each an enter or an exit, and waits for each one's alert. */
  private Medians time(BenchmarkHttpClient phone, String source, int count, long pauseMillis)
      throws Exception {
    double[] accepted = new double[count];
    double[] alerted = new double[count];
    for (int i = 0; i < count; i++) {
      String time = VanSimulator.START.plusSeconds(sent++).toString();
      var reading =
          Map.of("subject", "a", "time", time, "values", Map.of("speed", i % 2 == 0 ? 60 : 5));
      byte[] body = JsonMappers.TEXT.writeValueAsBytes(reading);
      long start = System.nanoTime();
      phone.send(source, body);
      accepted[i] = (System.nanoTime() - start) / 1e6;
      Long arrival = arrivals.poll(30, TimeUnit.SECONDS);
      if (arrival == null || arrival < start) {
        throw new IllegalStateException("An alert is missing, or came twice.");
      }
      alerted[i] = (arrival - start) / 1e6;
      Thread.sleep(pauseMillis);
    }
    return new Medians(Quantiles.median().compute(accepted), Quantiles.median().compute(alerted));
  }

  private Medians besideHeavyQuery(BenchmarkHttpClient phone) throws Exception {
    new FleetWorkload(admin, "Van").importFile(new VanSimulator().next(6_000));
    AtomicBoolean timing = new AtomicBoolean(true);
    var querying =
        new FutureTask<>(
            () -> {
              while (timing.get()) {
                admin.count(HEAVY);
              }
              return true;
            });
    new Thread(querying).start();
    try {
      return time(phone, "Streamed", SAMPLES, PAUSE_MILLIS);
    } finally {
      timing.set(false);
      querying.get();
    }
  }
}
