package dev.tendril.history.types;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectType;
import dev.tendril.model.ValueKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.type.TypeReference;

/** Maps a row of the table of types, and decides the main kind of each item. */
public final class TypeRowMapper {
  private static final TypeReference<Map<String, ValueKind>> KINDS = new TypeReference<>() {};
  private static final TypeReference<Map<String, Map<ValueKind, Long>>> COUNTS =
      new TypeReference<>() {};

  private static final int MOST_TEXTS_PER_NUMBER = 100;

  private TypeRowMapper() {}

  public static SubjectType type(ResultSet row) throws SQLException {
    Long fresh = row.getObject("fresh_micros", Long.class);
    String liveness = row.getString("liveness");
    Map<String, ValueKind> seen = JsonMappers.TEXT.readValue(row.getString("seen"), KINDS);
    Map<String, List<ValueKind>> mixed = new TreeMap<>();
    for (var item : kindCounts(row).entrySet()) {
      seen.replace(item.getKey(), mainKind(item.getValue()));
      if (item.getValue().size() > 1) {
        mixed.put(item.getKey(), item.getValue().keySet().stream().sorted().toList());
      }
    }
    return new SubjectType(
        row.getString("name"),
        row.getString("parent"),
        fresh == null ? null : Duration.of(fresh, ChronoUnit.MICROS),
        JsonMappers.TEXT.readValue(row.getString("declared"), KINDS),
        seen,
        liveness == null
            ? StalenessSettings.UNSET
            : JsonMappers.TEXT.readValue(liveness, StalenessSettings.class),
        mixed);
  }

  /** Reads the approximate count of values of each kind (data type), for each item (field). */
  public static Map<String, Map<ValueKind, Long>> kindCounts(ResultSet row) throws SQLException {
    return JsonMappers.TEXT.readValue(row.getString("kind_counts"), COUNTS);
  }

  /** The most common kind, except that a sensor which mostly says "off" still counts as numeric. */
  static ValueKind mainKind(Map<ValueKind, Long> counts) {
    ValueKind commonest = commonest(counts);
    long numbers = counts.getOrDefault(ValueKind.NUMBER, 0L);
    boolean stray =
        numbers < 2 || numbers * MOST_TEXTS_PER_NUMBER < counts.getOrDefault(ValueKind.TEXT, 0L);
    return commonest == ValueKind.TEXT && !stray ? ValueKind.NUMBER : commonest;
  }

  /** Returns the most frequent kind. Text loses a tie, since stray values are usually text. */
  private static ValueKind commonest(Map<ValueKind, Long> counts) {
    return Collections.max(
            counts.entrySet(),
            Map.Entry.<ValueKind, Long>comparingByValue()
                .thenComparing(count -> count.getKey() != ValueKind.TEXT)
                .thenComparing(Map.Entry::getKey, Comparator.reverseOrder()))
        .getKey();
  }
}
