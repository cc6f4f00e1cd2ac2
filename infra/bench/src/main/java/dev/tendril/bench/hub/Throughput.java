package dev.tendril.bench.hub;

import dev.tendril.bench.Result;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/** Readings a second that can be read back, against PostgreSQL alone. The two take turns. */
public final class Throughput {
  private static final int WARM_UP_TURNS = 3;
  private static final int TURNS = 4;

  /** Stores some of the fleet's readings in the plain table, and gives the seconds. */
  private interface Baseline {
    double store(PlainTable table, int first, int count) throws Exception;
  }

  private Throughput() {}

  /** Batches of 500 from four clients, against COPY. */
  public static Result ingest() throws Exception {
    return measure(500_000, 500, 4, PlainTable::copy);
  }

  /** One reading a request from 64 clients, against single inserts over 32 connections. */
  public static Result single() throws Exception {
    return measure(30_000, 1, 64, (table, first, count) -> table.insertSingly(first, count, 32));
  }

  private static Result measure(int perTurn, int batch, int clients, Baseline baseline)
      throws Exception {
    try (Hub hub = Hub.start();
        PlainTable table = new PlainTable(hub)) {
      Fleet fleet = new Fleet(hub.admin());
      double ours = 0;
      double theirs = 0;
      for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
        double tendril = send(fleet, turn * perTurn, perTurn, batch, clients);
        // This also lets the view catch up, so that it takes nothing from the baseline.
        fleet.check((turn + 1L) * perTurn);
        double plain = baseline.store(table, turn * perTurn, perTurn);
        System.err.printf("Turn %d: %.1f s against %.1f s%n", turn + 1, tendril, plain);
        ours += turn < WARM_UP_TURNS ? 0 : tendril;
        theirs += turn < WARM_UP_TURNS ? 0 : plain;
      }
      double counted = (double) TURNS * perTurn;
      return new Result(counted / ours, counted / theirs, "readings per second", Map.of());
    }
  }

  /** The seconds until all can be read back. A source keeps order, so each client's last tells. */
  static double send(Fleet fleet, int first, int count, int batch, int clients)
      throws IOException, InterruptedException, ExecutionException {
    List<byte[]> bodies =
        IntStream.range(0, count / batch)
            .mapToObj(i -> Fleet.batch(first + i * batch, batch))
            .toList();
    String[] last = new String[clients];
    long start = System.nanoTime();
    Clients.run(
        clients,
        bodies.size(),
        (client, number) -> last[client] = fleet.sender.send(fleet.name, bodies.get(number)));
    for (String reception : last) {
      fleet.sender.awaitDone(reception);
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
