package dev.tendril.notification.inbox;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.revisions.RevisedItem;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds, for each erased value, its subject's next reading that has the same item. Until that one,
 * the value was part of current state. The reading may be erased too: skipping such readings would
 * make a long erasure quadratic.
 */
final class ReplacingReadings {
  /** A reading's own time, and when it reached the hub. */
  record Times(Instant time, Instant received) {}

  private record Series(SubjectId subject, String item) {}

  /** How far each query looks past the last erased value. Most searches end with the first. */
  private static final List<Duration> LOOK_AHEAD =
      List.of(Duration.ofMinutes(10), Duration.ofDays(1), Duration.ofDays(60));

  /** The times of the erased values. */
  private final Map<Series, NavigableSet<Instant>> erased = new HashMap<>();

  /** By time, the first reading found after each erased value. */
  private final Map<Series, NavigableMap<Instant, Times>> found = new HashMap<>();

  /** The segments (files of readings) that are damaged or out of reach. */
  private final Set<Segment> unread = new HashSet<>();

  ReplacingReadings(LifelogReader lifelog, List<RevisedItem> values) {
    for (RevisedItem value : values) {
      erased.computeIfAbsent(seriesOf(value), key -> new TreeSet<>()).add(value.time());
    }
    if (!values.isEmpty()) {
      List<Instant> times = Lists.transform(values, RevisedItem::time);
      Instant from = Collections.min(times);
      for (Duration lookAhead : LOOK_AHEAD) {
        Instant to = Collections.max(times).plus(lookAhead);
        search(lifelog, from, to);
        from = to;
      }
      search(lifelog, from, null);
    }
  }

  Optional<Times> after(RevisedItem value) {
    return after(seriesOf(value), value.time());
  }

  /**
   * If an unread file may hold an earlier reading than the one found, the first time it can have.
   */
  Optional<Instant> unknownFrom(RevisedItem value) {
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    ReadingFilter between =
        ReadingFilter.ofSubject(value.subject())
            .havingAny(Set.of(seriesOf(value).item()))
            .from(value.time().plusNanos(1))
            .to(after(value).map(Times::time).orElse(null));
    return unread.stream()
        .filter(segment -> segment.mayMatch(between))
        .map(
            segment ->
                Comparators.max(segment.earliest(), EpochMicros.toInstant(between.earliest())))
        .min(Instant::compareTo);
  }

  private Optional<Times> after(Series series, Instant time) {
    return Optional.ofNullable(foundOf(series).higherEntry(time)).map(Map.Entry::getValue);
  }

  private void search(LifelogReader lifelog, Instant from, @Nullable Instant to) {
    List<Series> open =
        erased.entrySet().stream()
            .filter(each -> after(each.getKey(), each.getValue().last()).isEmpty())
            .map(Map.Entry::getKey)
            .toList();
    if (open.isEmpty()) {
      return;
    }
    Set<String> items = open.stream().map(Series::item).collect(toSet());
    ReadingFilter filter =
        ReadingFilter.ofTypes(open.stream().map(each -> each.subject().type()).collect(toSet()))
            .ids(open.stream().map(each -> each.subject().id()).collect(toSet()))
            .from(from)
            .to(to)
            .havingAny(items)
            .items(items)
            .erasedToo();
    lifelog.snapshot(
        snapshot -> {
          snapshot.readings().forEach(filter, this::offer, unread::add);
          return filter;
        });
  }

  /** Keeps the reading if it is the first so far after the erased value that precedes it. */
  private void offer(LoggedReading reading) {
    Instant time = reading.time();
    for (String item : reading.values().map().keySet()) {
      Series series = new Series(reading.subject(), item);
      Instant previous = erased.getOrDefault(series, Collections.emptyNavigableSet()).lower(time);
      if (previous != null) {
        NavigableMap<Instant, Times> kept = foundOf(series);
        Instant rival = kept.higherKey(previous);
        if (rival == null || time.isBefore(rival)) {
          kept.put(time, new Times(time, reading.received()));
          // The rival is still needed if another erased value lies between the two.
          if (rival != null
              && previous.equals(Objects.requireNonNull(erased.get(series)).lower(rival))) {
            kept.remove(rival);
          }
        }
      }
    }
  }

  private NavigableMap<Instant, Times> foundOf(Series series) {
    return found.computeIfAbsent(series, key -> new TreeMap<>());
  }

  private static Series seriesOf(RevisedItem value) {
    return new Series(value.subject(), Objects.requireNonNull(value.item()));
  }
}
