package dev.tendril.bench.harness;

import java.util.LinkedHashMap;
import java.util.Map;

/** A benchmark's figure and its baseline, in the same unit, with further figures by name. */
public record BenchmarkResult(
    double tendril, double baseline, String unit, Map<String, Object> more) {
  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("tendril", tendril);
    fields.put("baseline", baseline);
    fields.put("ratio", tendril / baseline);
    fields.put("unit", unit);
    fields.putAll(more);
    return fields;
  }
}
