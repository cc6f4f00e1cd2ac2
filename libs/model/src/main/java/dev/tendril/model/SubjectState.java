package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subject's current state: the newest value of each item. The lifelog and every reader of its
 * change log build it with {@link #with}, so they cannot disagree.
 *
 * @param time the time of the newest reading
 * @param received when that reading arrived
 * @param older the times of the items that the newest reading did not carry
 * @param outOfServiceSince when the subject was last declared out of service; null if never
 */
public record SubjectState(
    SubjectId subject,
    Instant time,
    Instant received,
    ItemValues values,
    Map<String, Instant> older,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant outOfServiceSince) {

  /** The size limit of a state in bytes, since several services hold every state in memory. */
  public static final int LARGEST = 4_000_000;

  public static final String TOO_LARGE =
      "This would make the subject's current state larger than 4 MB. Send fewer large items, or smaller values for those that it has.";

  /** Allows for a device clock that is set to the wrong time zone. */
  private static final Duration SLOWEST_CLOCK = Duration.ofDays(1);

  @JsonCreator
  public SubjectState {}

  public SubjectState(
      SubjectId subject,
      Instant time,
      Instant received,
      ItemValues values,
      Map<String, Instant> older) {
    this(subject, time, received, values, older, null);
  }

  /** The state of a subject with this one reading. */
  public static SubjectState of(
      SubjectId subject, Instant time, Instant received, ItemValues values) {
    return new SubjectState(subject, effective(time, received), received, values, Map.of());
  }

  /** Caps a reading's time at its arrival, so that a fast clock cannot block later updates. */
  public static Instant effective(Instant time, Instant received) {
    return time.isAfter(received) ? received : time;
  }

  /** The time of an item's value. The name must have the letter case used in {@link #values}. */
  public Instant timeOf(String item) {
    return older.getOrDefault(item, time);
  }

  /** When the subject last sent an item outside this set of lower-case names; null if never. */
  public @Nullable Instant heard(Set<String> staticProperties) {
    if (staticProperties.isEmpty()) {
      return time;
    }
    return values.map().keySet().stream()
        .filter(item -> !staticProperties.contains(NameRules.fold(item)))
        .map(this::timeOf)
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  /** The time shown to users: {@link #heard}, or else the time of the newest reading. */
  public Instant shownTime(Set<String> staticProperties) {
    Instant heard = heard(staticProperties);
    return heard == null ? time : heard;
  }

  /** Whether the subject was declared out of service and has not reported since. */
  public boolean outOfService(Set<String> staticProperties) {
    if (outOfServiceSince == null) {
      return false;
    }
    Instant heard = heard(staticProperties);
    return heard == null || !heard.isAfter(outOfServiceSince);
  }

  /**
   * Whether a new reading returns the subject to service. The device's clock may be slow, so any
   * non-static reading that arrives after the declaration counts, unless it is clearly old.
   */
  public boolean returnsToService(
      Instant readingTime, Instant arrival, ItemValues reading, Set<String> staticProperties) {
    if (outOfServiceSince == null
        || !arrival.isAfter(outOfServiceSince)
        || reading.map().keySet().stream()
            .map(NameRules::fold)
            .allMatch(staticProperties::contains)) {
      return false;
    }
    Instant heard = heard(staticProperties);
    return heard == null
        || readingTime.isAfter(heard)
        || readingTime.isAfter(arrival.minus(SLOWEST_CLOCK));
  }

  public SubjectState withOutOfServiceSince(@Nullable Instant since) {
    return new SubjectState(subject, time, received, values, older, since);
  }

  /** Whether this state is over the size limit and larger than before. Shrinking is allowed. */
  public boolean outgrows(SubjectState before) {
    int size = values.footprint();
    return size > LARGEST && size > before.values.footprint();
  }

  /** Returns the state after one more reading. On equal times, the new reading's values win. */
  public SubjectState with(Instant readingTime, Instant arrival, ItemValues reading) {
    Instant at = effective(readingTime, arrival);
    boolean newest = !at.isBefore(time);
    if (newest && reading.map().keySet().containsAll(values.map().keySet())) {
      return new SubjectState(subject, at, arrival, reading, Map.of(), outOfServiceSince);
    }
    Map<String, Object> items = new LinkedHashMap<>(values.map());
    Map<String, Instant> times = new HashMap<>();
    items.keySet().forEach(item -> times.put(item, timeOf(item)));
    for (Map.Entry<String, Object> item : reading.map().entrySet()) {
      if (!at.isBefore(times.getOrDefault(item.getKey(), Instant.MIN))) {
        items.put(item.getKey(), item.getValue());
        times.put(item.getKey(), at);
      }
    }
    Instant latest = newest ? at : time;
    times.values().removeIf(latest::equals);
    Instant arrived = newest ? arrival : received;
    return new SubjectState(
        subject, latest, arrived, new ItemValues(items), times, outOfServiceSince);
  }
}
