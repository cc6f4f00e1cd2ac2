package dev.tendril.query.late;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.late.EpisodeRecorder.Episode;
import dev.tendril.query.late.EpisodeRecorder.RowKey;
import dev.tendril.query.late.LateReadings.Enter;
import dev.tendril.query.late.LateReadings.Period;
import dev.tendril.query.replay.HistoryReplay;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds what late readings, which arrived after newer ones, show that their subscribers have not
 * heard. Each span of them is replayed twice in one pass, with and without those readings, and the
 * difference is reported.
 */
final class LateEvaluation {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);
  private static final int MOST_EPISODES_EACH = 500;

  /** The notices of one evaluation are stored in one transaction of the live engine. */
  private static final int MOST_EPISODES = 5_000;

  final LateReadings readings;
  volatile boolean cancelled;

  private final List<LateSubscriber> subscribers;
  private final long number;
  private final MemoryBudget budget;
  private final ImmutableListMultimap<RowKey, Enter> entered;

  /** {@code number} is the last change that the live engine has applied. */
  LateEvaluation(
      LateReadings readings, List<LateSubscriber> subscribers, long number, MemoryBudget budget) {
    this.readings = readings;
    this.subscribers = subscribers;
    this.number = number;
    this.budget = budget;
    entered =
        Multimaps.index(readings.entered(), it -> new RowKey(it.subscription(), it.subjects()));
  }

  /** The notices to give, in time order within each span and subscription. */
  List<SubscriberNotice> run(LifelogSnapshot snapshot, Instant now) {
    QueryDeadline deadline = new QueryDeadline(TIME_LIMIT);
    List<LateReadingSpan> spans = LateReadingSpan.of(readings.arrivals());
    List<SubscriberNotice> notices = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      List<LateReadingSpan> later = spans.subList(i + 1, spans.size());
      try {
        evaluate(spans.get(i), later, snapshot, deadline, now, notices);
      } catch (QueryLimitException | EngineMemoryException e) {
        Period rest =
            Period.including(spans.get(i).period(), spans.get(spans.size() - 1).period().last());
        String cause =
            e instanceof QueryLimitException
                ? "that would take more than " + UnitConverter.text(TIME_LIMIT)
                : "there is not enough memory";
        subscribers.forEach(it -> notices.add(skipped(it.subscriber().id(), rest, cause)));
        break;
      }
    }
    return notices;
  }

  static SubscriberNotice skipped(String subscription, Period period, String cause) {
    String message =
        ("Readings dated from %s to %s arrived late and were not evaluated, because %s."
                + " A backtest of that period shows what happened.")
            .formatted(period.first(), period.last(), cause);
    return new SubscriberNotice(
        subscription, Kind.UNKNOWN, null, period.first(), List.of(), null, message);
  }

  private void evaluate(
      LateReadingSpan span,
      List<LateReadingSpan> later,
      LifelogSnapshot snapshot,
      QueryDeadline deadline,
      Instant now,
      List<SubscriberNotice> notices) {
    List<LateSubscriber> concerned = span.concerned(subscribers, snapshot.catalog());
    if (concerned.isEmpty()) {
      return;
    }
    Predicate<LoggedReading> known =
        reading ->
            ChangeSet.numberOf(reading.arrival()) <= number
                && later.stream().noneMatch(each -> each.has(reading));
    // Until a subject's next reading, its values differ between the replays.
    Map<SubjectId, Instant> differing = new HashMap<>(span.lastTimes());
    Predicate<LoggedReading> heard =
        reading -> {
          boolean taken = known.test(reading) && !span.has(reading);
          if (taken && reading.time().isAfter(differing.getOrDefault(reading.subject(), now))) {
            differing.remove(reading.subject());
          }
          return taken;
        };
    try (var with = new EpisodeRecorder(budget, () -> cancelled);
        var without = new EpisodeRecorder(budget, () -> cancelled)) {
      var targets =
          List.of(new HistoryReplay.Target(with, known), new HistoryReplay.Target(without, heard));
      var replayed = concerned.stream().map(LateSubscriber::subscriber).toList();
      new HistoryReplay(snapshot, replayed, targets, deadline)
          .about(span.lastTimes().keySet())
          .until(() -> differing.isEmpty() && with.hasSameRowsAs(without))
          .run(span.period().first(), null, now);
      var news = news(with.episodesNotIn(without), span, concerned);
      for (LateSubscriber each : concerned) {
        String id = each.subscriber().id();
        List<Episode> own = news.get(id);
        if (with.suspended.contains(id) || without.suspended.contains(id)) {
          notices.add(skipped(id, span.period(), "the query passed a limit on its rows"));
        } else if (own.size() > MOST_EPISODES_EACH
            || (!own.isEmpty() && notices.size() / 2 + own.size() > MOST_EPISODES)) {
          notices.add(skipped(id, span.period(), "they would give too many notifications"));
        } else {
          own.stream()
              .flatMap(episode -> Stream.of(episode.enter(), episode.end()))
              .sorted(Comparator.comparing(SubscriberNotice::time))
              .forEach(notices::add);
        }
      }
    }
  }

  /** By subscription. A late reading may be the newest for one item, and so have warned live. */
  private ListMultimap<String, Episode> news(
      List<Episode> episodes, LateReadingSpan span, List<LateSubscriber> concerned) {
    Map<String, LateSubscriber> byId = Maps.uniqueIndex(concerned, it -> it.subscriber().id());
    ListMultimap<String, Episode> news = LinkedListMultimap.create();
    for (Episode episode : episodes) {
      SubscriberNotice enter = episode.enter();
      if (span.isNews(enter, Objects.requireNonNull(byId.get(enter.subscription())))
          && entered.get(new RowKey(enter.subscription(), enter.subjects())).stream()
              .noneMatch(live -> episode.contains(live.time()))) {
        news.put(enter.subscription(), episode);
      }
    }
    return news;
  }
}
