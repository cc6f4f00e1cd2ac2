package dev.tendril.bench.hub;

import dev.tendril.bench.Result;
import dev.tendril.bench.hub.Crew.Delays;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** From sending a reading to its notification on an open stream, at 1,000 readings a second. */
public final class Latency {
  private static final String UNIT = "milliseconds at the 99th percentile";
  private static final int WARM_UP_SECONDS = 90;
  private static final int SECONDS = 30;
  private static final int IMPORTED = 5_000_000;

  private Latency() {}

  /** Against the time to the 202. */
  public static Result alert() throws Exception {
    try (Hub hub = Hub.start()) {
      Delays delays = warmCrew(hub).walk(SECONDS);
      return new Result(delays.alerted(), delays.accepted(), UNIT, Map.of());
    }
  }

  /** The worst half minute of an import to another source, against one without it. */
  public static Result isolation() throws Exception {
    try (Hub hub = Hub.start()) {
      Crew crew = warmCrew(hub);
      Fleet fleet = new Fleet(hub.admin());
      double alone = crew.walk(SECONDS).alerted();
      long start = System.nanoTime();
      FutureTask<Double> importing =
          new FutureTask<>(
              () -> {
                Iterable<String> lines =
                    () -> IntStream.range(0, IMPORTED).mapToObj(Fleet::json).iterator();
                fleet.sender.awaitDone(fleet.sender.stream(fleet.name, lines));
                return IMPORTED * 1e9 / (double) (System.nanoTime() - start);
              });
      new Thread(importing).start();
      List<Double> beside = new ArrayList<>();
      while (!importing.isDone()) {
        beside.add(told(crew.walk(SECONDS)).alerted());
      }
      double perSecond = importing.get();
      fleet.check(IMPORTED);
      double worst = beside.stream().max(Double::compare).orElseThrow();
      return new Result(worst, alone, UNIT, Map.of("importedPerSecond", perSecond));
    }
  }

  private static Crew warmCrew(Hub hub) throws Exception {
    Crew crew = new Crew(hub.admin());
    for (int done = 0; done < WARM_UP_SECONDS; done += SECONDS) {
      told(crew.walk(SECONDS));
    }
    return crew;
  }

  private static Delays told(Delays delays) {
    System.err.printf("202 in %.0f ms, alert in %.0f ms%n", delays.accepted(), delays.alerted());
    return delays;
  }
}
