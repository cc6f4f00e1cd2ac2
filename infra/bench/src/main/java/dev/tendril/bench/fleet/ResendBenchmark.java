package dev.tendril.bench.fleet;

import com.google.common.collect.Lists;
import dev.tendril.bench.harness.BenchmarkHubProcess;
import dev.tendril.bench.harness.BenchmarkResult;
import java.util.List;
import java.util.Map;

/** Times importing a file a second time, and newest first, against its first import. */
public final class ResendBenchmark {
  private static final int READINGS = 2_000_000;

  private ResendBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    VanSimulator vans = new VanSimulator();
    List<VanReading> file = vans.next(READINGS).toList();
    try (BenchmarkHubProcess hub = BenchmarkHubProcess.start()) {
      FleetWorkload warmUp = new FleetWorkload(hub.admin(), "WarmUp");
      importAndCheck(warmUp, file, vans);
      FleetWorkload fleet = new FleetWorkload(hub.admin(), "Van");
      double first = importAndCheck(fleet, file, vans);
      double again = importAndCheck(fleet, file, vans);
      FleetWorkload reversed = new FleetWorkload(hub.admin(), "Reversed");
      double newestFirst = importAndCheck(reversed, Lists.reverse(file), vans);
      Map<String, Object> each = Map.of("again", again, "newestFirst", newestFirst);
      return new BenchmarkResult(Math.max(again, newestFirst), first, "seconds", hub.figures(each));
    }
  }

  private static double importAndCheck(
      FleetWorkload fleet, List<VanReading> file, VanSimulator vans) throws Exception {
    double seconds = fleet.importFile(file.stream());
    fleet.compact();
    fleet.check(vans);
    return seconds;
  }
}
