package dev.tendril.view.aggregation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.Sha256;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Encodes values as bytes in the same sort order, so that an index returns rows in order. */
public final class ViewRowSortKey {
  /** An index entry holds about 2,700 bytes. Keys equal up to this length sort by group hash. */
  private static final int LONGEST = 2_000;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  ViewRowSortKey() {}

  /** Normalizes a value, so that values which PostgreSQL would group together are equal. */
  static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Number number) {
      return number.doubleValue() + 0.0;
    }
    if (value instanceof Point point) {
      return new Point(point.lat() + 0.0, point.lon() + 0.0);
    }
    if (value instanceof List<?> list) {
      return list.stream().map(ViewRowSortKey::member).toList();
    }
    if (value instanceof Map<?, ?> object) {
      Map<String, @Nullable Object> sorted = new TreeMap<>();
      object.forEach((name, each) -> sorted.put(name.toString(), member(each)));
      return sorted;
    }
    return value;
  }

  /** A 128-bit hash of the normalized values. */
  static UUID hash(List<? extends @Nullable Object> values) {
    ByteBuffer hash =
        ByteBuffer.wrap(Sha256.of(JsonMappers.TEXT.writeValueAsString(canonical(values))));
    return new UUID(hash.getLong(), hash.getLong());
  }

  /** The encoded values, followed by the group's key to make them unique. */
  public byte[] bytes(UUID group) {
    int length = Math.min(bytes.size(), LONGEST);
    return ByteBuffer.allocate(length + 16)
        .put(bytes.toByteArray(), 0, length)
        .putLong(group.getMostSignificantBits())
        .putLong(group.getLeastSignificantBits())
        .array();
  }

  ViewRowSortKey addAll(List<@Nullable Object> values) {
    values.forEach(value -> add(value, false, false));
    return this;
  }

  void add(@Nullable Object value, boolean descending, boolean nullsFirst) {
    if (value == null) {
      bytes.write(nullsFirst ? 0 : 2);
      return;
    }
    bytes.write(1);
    for (byte each : encode(value)) {
      bytes.write(descending ? ~each : each);
    }
  }

  private static @Nullable Object member(@Nullable Object value) {
    if (value instanceof Number number) {
      return DplValueConverter.json(number.doubleValue());
    }
    return value instanceof Instant time ? time.toString() : canonical(value);
  }

  private static byte[] encode(Object value) {
    if (value instanceof Number number) {
      long bits = Double.doubleToLongBits(number.doubleValue() + 0.0);
      return toBytes(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
    }
    if (value instanceof Instant time) {
      return toBytes(EpochMicros.of(time) ^ Long.MIN_VALUE);
    }
    // Text never contains NUL, so NUL terminates it. As JSON text, false sorts before true.
    String text = value instanceof String own ? own : JsonMappers.TEXT.writeValueAsString(value);
    return (text + '\0').getBytes(UTF_8);
  }

  private static byte[] toBytes(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
  }
}
