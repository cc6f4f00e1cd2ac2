package dev.tendril.history.log;

import static dev.tendril.platform.JdbcColumnConverter.instant;
import static dev.tendril.platform.JdbcColumnConverter.timeOrNull;

import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.ValueKind;
import dev.tendril.model.events.LifelogChange;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** Maps rows of the lifelog's published SQL views to objects. */
public final class LifelogRowMappers {
  private static final TypeReference<Map<String, ValueKind>> KINDS = new TypeReference<>() {};
  private static final TypeReference<Map<String, Instant>> TIMES = new TypeReference<>() {};

  private static final TypeReference<Map<String, Map<ValueKind, Long>>> COUNTS =
      new TypeReference<>() {};

  private static final int MOST_TEXTS_PER_NUMBER = 100;

  private LifelogRowMappers() {}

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

  public static SubjectState state(ResultSet row) throws SQLException {
    return new SubjectState(
        subject(row),
        instant(row, "time"),
        instant(row, "received"),
        items(row, "items"),
        JsonMappers.TEXT.readValue(row.getString("older"), TIMES),
        outOfServiceSince(row));
  }

  public static @Nullable Instant outOfServiceSince(ResultSet row) throws SQLException {
    return timeOrNull(row, "out_of_service_since");
  }

  public static LifelogChange.Added reading(ResultSet row) throws SQLException {
    return new LifelogChange.Added(
        subject(row),
        row.getString("source"),
        instant(row, "time"),
        instant(row, "received"),
        items(row, "items"));
  }

  public static SubjectId subject(ResultSet row) throws SQLException {
    return new SubjectId(row.getString("type"), row.getString("id"));
  }

  public static ItemValues items(ResultSet row, String column) throws SQLException {
    return JsonMappers.TEXT.readValue(row.getString(column), ItemValues.class);
  }

  public static @Nullable SubjectRelayState custody(ResultSet row) throws SQLException {
    String json = row.getString("custody");
    return json == null ? null : JsonMappers.TEXT.readValue(json, SubjectRelayState.class);
  }
}
