package dev.tendril.query.late;

import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.RelayMetadata;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.query.late.LateReadings.Arrival;
import dev.tendril.query.late.LateReadings.Period;
import dev.tendril.query.replay.ReplaySubscriber;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Readings that arrived after newer ones, and are near enough in time to share one replay. */
final class LateReadingSpan {
  private static final Duration LONGEST_GAP = Duration.ofHours(1);

  private record ReadingKey(SubjectId subject, Instant time, Instant received) {}

  private final Set<ReadingKey> readings = new HashSet<>();
  private final Map<SubjectId, Instant> lastTimes = new HashMap<>();
  private final Map<SubjectId, Long> lastChanges = new HashMap<>();
  private final Map<SubjectId, Set<String>> evaluated = new HashMap<>();
  private Period period;
  private long lastChange;

  private LateReadingSpan(Instant first) {
    period = new Period(first, first);
  }

  /** In time order. */
  static List<LateReadingSpan> of(List<Arrival> arrivals) {
    List<LateReadingSpan> spans = new ArrayList<>();
    LateReadingSpan span = null;
    for (Arrival each : arrivals.stream().sorted(Comparator.comparing(Arrival::time)).toList()) {
      if (span == null || each.time().isAfter(span.period.last().plus(LONGEST_GAP))) {
        span = new LateReadingSpan(each.time());
        spans.add(span);
      }
      span.add(each);
    }
    return spans;
  }

  Period period() {
    return period;
  }

  /** Its subjects, each with the time of its last reading here. */
  Map<SubjectId, Instant> lastTimes() {
    return lastTimes;
  }

  boolean has(LoggedReading reading) {
    return lastTimes.containsKey(reading.subject())
        && readings.contains(new ReadingKey(reading.subject(), reading.time(), reading.received()));
  }

  /** The subscribers who were watching when readings came that can be in their rows. */
  List<LateSubscriber> concerned(List<LateSubscriber> all, TypeCatalog catalog) {
    List<String> types = lastTimes.keySet().stream().map(SubjectId::type).distinct().toList();
    return all.stream()
        .filter(it -> it.start() < lastChange && reads(it.subscriber(), types, catalog))
        .toList();
  }

  /** False for a row whose readings came before the subscription, or that agents evaluated. */
  boolean isNews(SubscriberNotice enter, LateSubscriber to) {
    String tag = RelayMetadata.tag(enter.subscription());
    List<SubjectId> late = enter.subjects().stream().filter(lastTimes::containsKey).toList();
    return late.isEmpty()
        || late.stream()
            .anyMatch(
                subject ->
                    lastChanges.getOrDefault(subject, 0L) > to.start()
                        && !evaluated.getOrDefault(subject, Set.of()).contains(tag));
  }

  private boolean reads(ReplaySubscriber subscriber, List<String> types, TypeCatalog catalog) {
    return subscriber.plan().relations().stream()
        .anyMatch(
            relation ->
                relation.self()
                    ? lastTimes.containsKey(subscriber.self())
                    : types.stream()
                        .anyMatch(it -> catalog.isA(it, Objects.requireNonNull(relation.type()))));
  }

  private void add(Arrival arrival) {
    SubjectId subject = arrival.subject();
    readings.add(new ReadingKey(subject, arrival.time(), arrival.received()));
    lastTimes.put(subject, arrival.time());
    lastChanges.merge(subject, arrival.change(), Math::max);
    lastChange = Math.max(lastChange, arrival.change());
    if (!arrival.evaluated().isEmpty()) {
      evaluated.computeIfAbsent(subject, key -> new HashSet<>()).addAll(arrival.evaluated());
    }
    period = Period.including(period, arrival.time());
  }
}
