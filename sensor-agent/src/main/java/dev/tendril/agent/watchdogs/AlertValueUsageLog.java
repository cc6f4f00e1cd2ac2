package dev.tendril.agent.watchdogs;

import com.google.common.collect.Comparators;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Match;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Records which earlier readings each notification used. If the hub erases a reading and this agent
 * only learns of that later, the log finds the notifications that must be cleared too.
 */
final class AlertValueUsageLog {
  static final String TABLE =
      "CREATE TABLE used_values (subject TEXT NOT NULL, time INTEGER NOT NULL, used INTEGER NOT NULL);";

  private static final int MOST_CUT_OFF = 500_000;
  private static final int MOST_IN_REACH = 50_000;

  /** After this long in reach of the hub, the agent has heard of the erasures that it missed. */
  private static final Duration TO_CATCH_UP = Duration.ofMinutes(10);

  private record Value(SubjectId subject, Instant time) {}

  private record Use(Value value, Instant rowTime) {}

  private final SqliteTransaction sql;
  private Instant lastCutOff;

  AlertValueUsageLog(Instant now, SqliteTransaction sql) {
    this.sql = sql;
    lastCutOff = now;
  }

  void add(List<Match> matches, SubjectStateTracker subjects) {
    Set<Use> uses = new HashSet<>();
    for (Match match : matches) {
      for (SubjectId subject : match.row() == null ? List.<SubjectId>of() : match.involved()) {
        for (Instant time : subjects.olderValueTimes(subject, match)) {
          uses.add(new Use(new Value(subject, time), match.time()));
        }
      }
    }
    for (Use use : uses) {
      sql.update(
          "INSERT INTO used_values VALUES (?, ?, ?)",
          use.value().subject().toString(),
          EpochMicros.of(use.value().time()),
          EpochMicros.of(use.rowTime()));
    }
  }

  /** Forgets erased values, and returns the periods in which notifications still used them. */
  List<ErasedTimesEntry> erase(String node, BiPredicate<SubjectId, Instant> erased) {
    List<Long> gone = new ArrayList<>();
    Map<Value, Instant> lastUses = new HashMap<>();
    sql.forEach(
        "SELECT rowid, subject, time, used FROM used_values",
        row -> {
          SubjectId subject = SubjectId.parse(row.getString("subject"));
          Instant time = EpochMicros.toInstant(row.getLong("time"));
          Instant used = EpochMicros.toInstant(row.getLong("used"));
          if (erased.test(subject, time)) {
            gone.add(row.getLong(1));
            if (!erased.test(subject, used)) {
              lastUses.merge(new Value(subject, time), used, Comparators::max);
            }
          }
        });
    gone.forEach(number -> sql.update("DELETE FROM used_values WHERE rowid = ?", number));
    List<ErasedTimesEntry> periods = new ArrayList<>();
    lastUses.forEach(
        (value, used) -> {
          String owner = ApiCaller.ownerOf(value.subject());
          Instant until = used.plus(1, ChronoUnit.MICROS);
          periods.add(ErasedTimesEntry.ofRows(node, owner, value.time(), until));
        });
    return periods;
  }

  void purge(Predicate<SubjectId> purged) {
    String query = "SELECT DISTINCT subject FROM used_values";
    for (String name : sql.list(query, row -> row.getString(1))) {
      if (purged.test(SubjectId.parse(name))) {
        sql.update("DELETE FROM used_values WHERE subject = ?", name);
      }
    }
  }

  void trim(boolean hubInReach, Instant now) {
    if (!hubInReach) {
      lastCutOff = now;
    }
    int most = now.isAfter(lastCutOff.plus(TO_CATCH_UP)) ? MOST_IN_REACH : MOST_CUT_OFF;
    sql.update(
        "DELETE FROM used_values WHERE rowid <= (SELECT max(rowid) FROM used_values) - ?", most);
  }
}
