package dev.tendril.bench.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import dev.tendril.bench.harness.ParallelJobRunner;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Sends an agent worker and crane positions. Workers are out of range until {@link #comeNear}. */
final class AgentLoadGenerator {
  static final int WORKERS = 100;
  private static final int SUBJECTS = 1_000;
  private static final int A_REQUEST = 10;
  private static final int SENDERS = 4;
  private static final double METRE = 1 / 111_195.0;
  private static final String LINE =
      "{\"subject\":\"%s%d\",\"values\":{\"location\":{\"lat\":%s,\"lon\":%s}}}\n";

  /** Throughput and latency of a run. Latency counts from when each request was due. */
  record LoadResult(double readingsASecond, double p99Millis) {}

  private final BenchmarkHttpClient agent;
  private final AtomicLong sent = new AtomicLong();
  private volatile boolean near;

  AgentLoadGenerator(BenchmarkHttpClient agent) {
    this.agent = agent;
  }

  void comeNear() {
    near = true;
  }

  long sent() {
    return sent.get();
  }

  /** Sends {@code rate} readings a second, or as fast as possible if the rate is 0. */
  LoadResult send(int readings, int rate) throws InterruptedException, ExecutionException {
    long[] waits = new long[readings / A_REQUEST];
    long start = System.nanoTime();
    ParallelJobRunner.run(
        SENDERS,
        waits.length,
        (sender, request) -> {
          long due =
              rate == 0 ? System.nanoTime() : start + 1_000_000_000L * request * A_REQUEST / rate;
          TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
          post(request * A_REQUEST % SUBJECTS);
          waits[request] = System.nanoTime() - due;
        });
    double seconds = (System.nanoTime() - start) / 1e9;
    Arrays.sort(waits);
    return new LoadResult(readings / seconds, waits[waits.length * 99 / 100] / 1e6);
  }

  private void post(int first) throws IOException {
    boolean workers = first < WORKERS;
    StringBuilder lines = new StringBuilder();
    for (int subject = first; subject < first + A_REQUEST; subject++) {
      int place = workers ? subject : subject - WORKERS;
      double north = (workers ? (near ? 5 : 150) : 0) + ThreadLocalRandom.current().nextDouble(2);
      double lat = (400 * Math.floorDiv(place, 30) + north) * METRE;
      lines.append(LINE.formatted(workers ? "w" : "c", place, lat, 400 * (place % 30) * METRE));
    }
    String path = "/v1/sources/%s/readings".formatted(workers ? "phones" : "cranes");
    agent.call("POST", path, "application/x-ndjson", lines.toString().getBytes(UTF_8));
    sent.addAndGet(A_REQUEST);
  }
}
