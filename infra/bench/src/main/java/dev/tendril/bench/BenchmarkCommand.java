package dev.tendril.bench;

import static java.util.Map.entry;

import dev.tendril.bench.agent.AgentHeapBenchmark;
import dev.tendril.bench.fleet.DiskSpaceBenchmark;
import dev.tendril.bench.fleet.HistoryQueryBenchmark;
import dev.tendril.bench.fleet.IngestBenchmark;
import dev.tendril.bench.fleet.LifelogGrowthBenchmark;
import dev.tendril.bench.fleet.MovementBenchmark;
import dev.tendril.bench.fleet.ResendBenchmark;
import dev.tendril.bench.frames.CameraFrameBenchmark;
import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.hub.CrowdAlertBenchmark;
import dev.tendril.bench.hub.GeofenceBenchmark;
import dev.tendril.bench.hub.QuietAlertBenchmark;
import dev.tendril.bench.interfaces.InterfacesBenchmark;
import dev.tendril.bench.proximity.ProximityBenchmark;
import dev.tendril.bench.pushdown.PushdownBenchmark;
import dev.tendril.bench.width.WidthBenchmark;
import dev.tendril.bench.xpath.XPathBenchmark;
import dev.tendril.model.JsonMappers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** {@code tendril bench NAME [--json]}. A benchmark whose results are wrong throws. */
public final class BenchmarkCommand {
  private static final Map<String, Callable<BenchmarkResult>> BENCHMARKS =
      Map.ofEntries(
          entry("agent", AgentHeapBenchmark::measure),
          entry("alert", QuietAlertBenchmark::measure),
          entry("crowd", CrowdAlertBenchmark::crowd),
          entry("disk", DiskSpaceBenchmark::measure),
          entry("frames", CameraFrameBenchmark::measure),
          entry("growth", LifelogGrowthBenchmark::measure),
          entry("history", HistoryQueryBenchmark::measure),
          entry("ingest", IngestBenchmark::ingest),
          entry("interfaces", InterfacesBenchmark::measure),
          entry("isolation", CrowdAlertBenchmark::isolation),
          entry("movement", MovementBenchmark::measure),
          entry("phones", IngestBenchmark::phones),
          entry("proximity", ProximityBenchmark::measure),
          entry("pushdown", PushdownBenchmark::measure),
          entry("resend", ResendBenchmark::measure),
          entry("width", WidthBenchmark::measure),
          entry("xpath", XPathBenchmark::measure),
          entry("zones", GeofenceBenchmark::measure));

  private BenchmarkCommand() {}

  public static void main(String[] arguments) throws Exception {
    List<String> words = new ArrayList<>(List.of(arguments));
    boolean json = words.remove("--json");
    Callable<BenchmarkResult> benchmark = named(words);
    if (benchmark == null) {
      System.err.printf(
          "Usage: tendril bench %s [--json]%n       tendril bench width --%s [--json]%n",
          String.join("|", new TreeSet<>(BENCHMARKS.keySet())),
          String.join("|--", WidthBenchmark.CASES.keySet()));
      System.exit(words.contains("--help") ? 0 : 2);
      return;
    }
    BenchmarkResult result = benchmark.call();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", words.get(0));
    fields.putAll(result.fields());
    if (json) {
      System.out.println(JsonMappers.TEXT.writeValueAsString(fields));
    } else {
      fields.forEach((name, value) -> System.out.printf("%-22s %s%n", name, text(value)));
    }
  }

  private static @Nullable Callable<BenchmarkResult> named(List<String> words) {
    if (words.size() == 2 && words.get(0).equals("width") && words.get(1).startsWith("--")) {
      return WidthBenchmark.CASES.get(words.get(1).substring(2));
    }
    return words.size() == 1 ? BENCHMARKS.get(words.get(0)) : null;
  }

  private static String text(Object value) {
    return value instanceof Double number
        ? String.format(Locale.ROOT, number < 100 ? "%.2f" : "%,.0f", number)
        : value.toString();
  }
}
