package dev.tendril.agent.watchdogs;

import com.google.common.collect.Comparators;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.SmileMessageCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Stores recent readings, to refill queries' time windows when a subscription starts or the agent
 * restarts. Only types on which a running query or a saved, named query has a window are stored.
 */
final class RecentReadingStore {
  static final String TABLE =
      """
      CREATE TABLE history (subject TEXT NOT NULL, expires INTEGER NOT NULL, reading BLOB NOT NULL);
      CREATE INDEX history_expiry ON history (expires);
      CREATE INDEX history_subject ON history (subject);
      """;

  private static final int MOST_READINGS = 500_000;

  private Map<String, Duration> spans = Map.of();

  /** The longest window on each subject type, keyed by the case-folded type name. */
  static Map<String, Duration> spans(
      List<PlannedSubscription> subscriptions, CompiledSiteCharter rules) {
    List<QueryPlan> plans =
        new ArrayList<>(subscriptions.stream().map(PlannedSubscription::plan).toList());
    for (DplServiceDefinition service : rules.services()) {
      try {
        plans.add(DplCompiler.standing(service.query(), service.context(rules.catalog())));
      } catch (BadInputException notForSubscribers) {
        // Nobody can subscribe to this named query, so it needs no history.
      }
    }
    Map<String, Duration> spans = new HashMap<>();
    for (QueryPlan plan : plans) {
      for (QueryPlan.Window window : plan.windows()) {
        String type = plan.relations().get(window.relation()).type();
        for (SubjectType each :
            type == null ? rules.catalog().types() : rules.catalog().family(type)) {
          spans.merge(NameRules.fold(each.name()), window.length(), Comparators::max);
        }
      }
    }
    return spans;
  }

  void keepFor(Map<String, Duration> wanted) {
    spans = wanted;
  }

  void add(LifelogChange.Added reading, SqliteTransaction sql) {
    Duration span = spans.get(NameRules.fold(reading.subject().type()));
    if (span != null) {
      long expires = reading.received().plus(span).toEpochMilli();
      byte[] bytes = SmileMessageCodec.SMILE.writeValueAsBytes(reading);
      String subject = ApiCaller.ownerOf(reading.subject());
      sql.update("INSERT INTO history VALUES (?, ?, ?)", subject, expires, bytes);
    }
  }

  /** Fills the engine's windows. A subject with no stored readings starts from its state. */
  void recall(
      StandingQueryEngine engine,
      Collection<TrackedSubject> subjects,
      Instant now,
      SqliteTransaction sql) {
    Set<SubjectId> recalled = new HashSet<>();
    sql.forEach(
        "SELECT reading FROM history",
        row -> {
          LifelogChange.Added reading = reading(row);
          // A reading from the future was stored before the clock was set back, so skip it.
          if (!reading.received().isAfter(now)) {
            engine.loadHistory(reading);
            recalled.add(reading.subject());
          }
        });
    for (TrackedSubject subject : subjects) {
      SubjectState state = subject.state;
      if (!recalled.contains(subject.id())) {
        engine.loadHistory(
            new LifelogChange.Added(
                subject.id(), "", state.time(), state.received(), state.values()));
      }
    }
  }

  void trim(Instant now, SqliteTransaction sql) {
    sql.update("DELETE FROM history WHERE expires < ?", now.toEpochMilli());
    sql.update(
        "DELETE FROM history WHERE rowid <= (SELECT max(rowid) FROM history) - ?", MOST_READINGS);
  }

  /** Drops erased readings, and returns the changes that take them out of the windows. */
  List<LifelogChange> erase(BiPredicate<SubjectId, Instant> erased, SqliteTransaction sql) {
    List<Long> gone = new ArrayList<>();
    List<LifelogChange> changes = new ArrayList<>();
    sql.forEach(
        "SELECT rowid, reading FROM history",
        row -> {
          LifelogChange.Added reading = reading(row);
          if (erased.test(reading.subject(), reading.time())) {
            gone.add(row.getLong(1));
            changes.add(
                new LifelogChange.Revised(
                    reading.subject(), reading.source(), reading.time(), reading.values(), null));
          }
        });
    gone.forEach(number -> sql.update("DELETE FROM history WHERE rowid = ?", number));
    return changes;
  }

  void forget(SubjectId subject, SqliteTransaction sql) {
    sql.update("DELETE FROM history WHERE subject = ?", ApiCaller.ownerOf(subject));
  }

  private static LifelogChange.Added reading(ResultSet row) throws SQLException {
    return SmileMessageCodec.SMILE.readValue(row.getBytes("reading"), LifelogChange.Added.class);
  }
}
