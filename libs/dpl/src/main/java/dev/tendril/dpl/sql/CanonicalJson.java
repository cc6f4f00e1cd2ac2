package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes equal values as equal JSON text: keys are sorted, and 5.0 is 5. */
final class CanonicalJson {
  private CanonicalJson() {}

  static String of(Object value) {
    return JsonMappers.TEXT.writeValueAsString(canonical(value));
  }

  private static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      Map<String, @Nullable Object> sorted = new TreeMap<>();
      object.forEach((key, member) -> sorted.put(String.valueOf(key), canonical(member)));
      return sorted;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(CanonicalJson::canonical).toList();
    }
    return value instanceof Point point
        ? new Point(point.lat() + 0.0, point.lon() + 0.0)
        : DplValueConverter.json(value);
  }
}
