package dev.tendril.bench.width;

import dev.tendril.bench.harness.BenchmarkResult;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Runs every case of width, each on a hub of its own. The first case gives the headline figure. */
public final class WidthBenchmark {
  /** The cases by name. {@code tendril bench width --NAME} runs one alone. */
  public static final Map<String, Callable<BenchmarkResult>> CASES = cases();

  private WidthBenchmark() {}

  public static BenchmarkResult measure() throws Exception {
    Map<String, BenchmarkResult> results = new LinkedHashMap<>();
    for (var each : CASES.entrySet()) {
      results.put(each.getKey(), each.getValue().call());
    }
    Map<String, Object> figures = new LinkedHashMap<>();
    results.forEach((name, result) -> figures.put(name, result.fields()));
    BenchmarkResult first = results.values().iterator().next();
    return new BenchmarkResult(first.tendril(), first.baseline(), first.unit(), figures);
  }

  private static Map<String, Callable<BenchmarkResult>> cases() {
    Map<String, Callable<BenchmarkResult>> cases = new LinkedHashMap<>();
    cases.put("rules", ManyRulesBenchmark::measure);
    cases.put("subjects", SecondRuleBenchmark::measure);
    cases.put("instances", JoiningInstanceBenchmark::measure);
    cases.put("streams", IdleStreamsBenchmark::measure);
    cases.put("sources", IdleSourcesBenchmark::measure);
    return cases;
  }
}
