package dev.tendril.readings.decoding;

import com.google.common.collect.ImmutableMap;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds a reading from the position fields of an app or a device. All such formats use this class,
 * so they produce the same item names and units, and treat unknown values alike.
 */
public final class GpsFixBuilder {
  /** A quantity that accompanies a position, in metres, metres a second, degrees or percent. */
  public enum Measure {
    ALTITUDE("altitude"),
    ACCURACY("accuracy"),
    VERTICAL_ACCURACY("verticalAccuracy"),
    SPEED("speed"),
    COURSE("course"),
    BATTERY("battery");

    public final String item;

    Measure(String item) {
      this.item = item;
    }
  }

  private static final Set<String> UNKNOWN = Set.of("", "null", "nan", "undefined");

  private final Map<String, Object> values = new LinkedHashMap<>();
  private Map<String, Object> notes = Map.of();
  private @Nullable String fault;
  private boolean asStored;

  /** Marks the fix as coming from Tendril's own export, so that even 0,0 is kept as a position. */
  public GpsFixBuilder asStored() {
    asStored = true;
    return this;
  }

  /** Sets the location, from degrees given as numbers or text. */
  public GpsFixBuilder at(@Nullable Object lat, @Nullable Object lon) {
    if (lat == null || lon == null) {
      markRejected("The point has no %s.".formatted(lat == null ? "latitude" : "longitude"));
    }
    // Keep an incomplete location too, so that resubmitting the rejected reading fails again.
    values.put(ItemValues.LOCATION, ImmutableMap.of("lat", degrees(lat), "lon", degrees(lon)));
    return this;
  }

  public GpsFixBuilder with(Measure measure, @Nullable Object value) {
    return with(measure, value, 1);
  }

  /** Adds the value times {@code toUnit}. Skips unknowns: phones send -1, or an accuracy of 0. */
  public GpsFixBuilder with(Measure measure, @Nullable Object value, double toUnit) {
    Number number = number(value);
    if (number == null) {
      if (value != null && !UNKNOWN.contains(NameRules.fold(value.toString().strip()))) {
        values.putIfAbsent(measure.item, value);
        markRejected(ItemValueConverter.mismatch(measure.item, value, "a number").getMessage());
      }
    } else if (isKnown(measure, number.doubleValue())) {
      values.putIfAbsent(measure.item, converted(measure, number, toUnit));
    }
    return this;
  }

  private boolean isKnown(Measure measure, double value) {
    return switch (measure) {
      case ALTITUDE -> value >= -Double.MAX_VALUE;
      // A negative accuracy is kept, since it makes the validator discard the location.
      case ACCURACY -> value > 0 || (value < 0 && values.containsKey(ItemValues.LOCATION));
      case VERTICAL_ACCURACY -> value > 0;
      case SPEED, COURSE, BATTERY -> value >= 0;
    };
  }

  /** Sets a negative accuracy, so that the validator discards a location flagged as invalid. */
  public GpsFixBuilder markInvalid() {
    if (values.containsKey(ItemValues.LOCATION)) {
      values.put(Measure.ACCURACY.item, -1L);
    }
    return this;
  }

  /** Adds any other item. Ignores null, and names that already have a value. */
  public GpsFixBuilder with(String item, @Nullable Object value) {
    if (value != null) {
      values.putIfAbsent(item, value);
    }
    return this;
  }

  /** Sets the items that do not count in telling a resent reading from a new one. */
  public GpsFixBuilder withNotes(Map<String, Object> items) {
    notes = items;
    return this;
  }

  /** Makes {@link #offer} reject the fix. Only the first cause is kept. */
  public GpsFixBuilder markRejected(String cause) {
    fault = Objects.requireNonNullElse(fault, cause);
    return this;
  }

  public Map<String, Object> values() {
    return values;
  }

  /**
   * Validates the fix, and returns false if it is rejected. It needs a time, its own or the
   * request's, since the arrival time would make an old track look like the current position.
   */
  public boolean offer(
      ReadingValidator validator,
      long line,
      @Nullable Object subject,
      @Nullable Object time,
      @Nullable String id) {
    if (subject == null) {
      validator.requireSubject();
    }
    boolean untimed = time == null && validator.options().get("time") == null;
    DraftReading draft = new DraftReading(line, subject, untimed ? "" : time, id, values, notes);
    if (fault == null && !untimed) {
      return asStored ? validator.offer(draft) : validator.offerFix(draft);
    }
    // Remove an invalid location now, since resubmitting the rejected reading would store it.
    if (!asStored) {
      validator.removeNoPosition(values);
    }
    validator.reject(draft, Objects.requireNonNullElse(fault, "The point has no time."));
    return false;
  }

  /** Converts a number or numeric text, allowing a decimal comma. Null for anything else. */
  public static @Nullable Number number(@Nullable Object value) {
    if (value instanceof String text) {
      return ItemValueConverter.number(text.strip().replace(',', '.'));
    }
    return value instanceof Number number ? number : null;
  }

  private static Object degrees(@Nullable Object value) {
    Number number = number(value);
    return number == null ? Objects.requireNonNullElse(value, "") : number;
  }

  private static Number converted(Measure measure, Number number, double toUnit) {
    if (toUnit == 1) {
      return number;
    }
    double exact = number.doubleValue() * toUnit;
    // Round, so that a level of 0.57 becomes 57 percent and not 56.99999999999999.
    double value = measure == Measure.BATTERY ? Math.rint(exact * 100) / 100 : exact;
    return value == (int) value ? (Number) (long) value : (Number) value;
  }
}
