package dev.tendril.lifelog.history;

import dev.tendril.lifelog.history.Reviser.Revision;
import dev.tendril.lifelog.journal.Entry;
import dev.tendril.lifelog.journal.Journal;
import dev.tendril.lifelog.journal.Subject;
import dev.tendril.lifelog.sources.KnownSource;
import dev.tendril.lifelog.sources.Sources;
import dev.tendril.lifelog.subjects.Access.Found;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.platform.Chores;
import dev.tendril.platform.changes.Rows;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Deletes readings that are older than their source keeps. Views hear of each, as of an erasure.
 */
@Component
final class Retention {
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
  private static final int PIECE = 1_000;
  private static final int SUBJECTS_A_PIECE = 50;

  private final Journal journal;
  private final Sources sources;
  private final Reviser reviser;
  private final JdbcClient db;
  private final Clock clock;
  private final Map<KnownSource, Instant> due = new HashMap<>();

  Retention(
      Journal journal,
      Sources sources,
      Reviser reviser,
      JdbcClient db,
      Clock clock,
      Chores chores) {
    this.journal = journal;
    this.sources = sources;
    this.reviser = reviser;
    this.db = db;
    this.clock = clock;
    sources.onChange(chores.every(Duration.ofSeconds(1), "retention", this::sweep)::soon);
  }

  private void sweep() {
    due.keySet().retainAll(sources.all());
    for (KnownSource source : sources.all()) {
      Duration retention = source.definition().retention();
      Instant now = clock.instant();
      if (retention == null || now.isBefore(due.getOrDefault(source, now))) {
        continue;
      }
      // What is deleted cannot be had back, so the retention must be the one in force.
      sources.refresh();
      Deque<Found> waiting = new ArrayDeque<>(holders(source, now.minus(retention)));
      while (!waiting.isEmpty() && sources.all().contains(source)) {
        journal.write(entry -> deletePiece(entry, source, now.minus(retention), waiting));
      }
      Duration pause = retention.dividedBy(20);
      due.put(source, now.plus(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE));
    }
  }

  /** One look into the index for each subject, rather than a scan of all readings. */
  private List<Found> holders(KnownSource source, Instant oldest) {
    return db.sql(
            """
            SELECT key, type, id FROM subjects s,
            LATERAL (SELECT FROM readings WHERE subject = s.key AND time < ? AND source = ? LIMIT 1) expired
            """)
        .params(Rows.timestamp(oldest), source.key())
        .query((row, index) -> new Found(row.getLong("key"), Rows.subject(row)))
        .list();
  }

  private int deletePiece(Entry entry, KnownSource source, Instant oldest, Deque<Found> waiting) {
    int room = PIECE;
    for (int visits = 0; visits < SUBJECTS_A_PIECE && room > 0 && !waiting.isEmpty(); visits++) {
      Optional<Subject> subject = entry.subjects().find(waiting.element().id());
      room -= subject.isEmpty() ? 0 : delete(entry, subject.get(), source, oldest, room);
      if (room > 0) {
        waiting.remove();
      }
    }
    return PIECE - room;
  }

  private int delete(Entry entry, Subject subject, KnownSource source, Instant oldest, int most) {
    List<StoredReading> gone =
        db.sql(
                """
                DELETE FROM readings r WHERE ctid = ANY (ARRAY(
                  SELECT ctid FROM readings WHERE subject = ? AND time < ? AND source = ? ORDER BY time LIMIT ?
                )) RETURNING %s, r.items, r.erased
                """
                    .formatted(StoredReading.COLUMNS))
            .params(subject.key(), Rows.timestamp(oldest), source.key(), most)
            .query((row, index) -> StoredReading.read(row))
            .list();
    reviser.announce(
        entry,
        subject,
        gone.stream()
            .filter(reading -> !reading.erased())
            .map(reading -> Revision.erasing(reading, true))
            .toList());
    return gone.size();
  }
}
