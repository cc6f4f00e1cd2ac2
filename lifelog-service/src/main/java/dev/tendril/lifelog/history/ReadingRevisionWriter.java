package dev.tendril.lifelog.history;

import dev.tendril.api.ApiException;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.LifelogChange.Revised;
import dev.tendril.platform.JdbcColumnConverter;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Edits stored readings, keeping each old version and adding the edit to the change log. */
@Component
final class ReadingRevisionWriter {
  record Revision(StoredReading before, StoredReading after) {
    static Revision erasing(StoredReading reading, boolean erased) {
      return new Revision(reading, reading.with(reading.values(), erased));
    }
  }

  private final JdbcClient db;
  private final CurrentStateRebuilder rebuilder;

  ReadingRevisionWriter(JdbcClient db, CurrentStateRebuilder rebuilder) {
    this.db = db;
    this.rebuilder = rebuilder;
  }

  static CachedSubject subject(LifelogTransaction tx, SubjectId id) {
    return tx.subjects().find(id).orElseThrow(() -> ApiException.missing("subject", id));
  }

  void revise(
      LifelogTransaction tx,
      CachedSubject subject,
      List<Revision> revisions,
      @Nullable UUID erasure) {
    if (revisions.isEmpty()) {
      return;
    }
    List<StoredReading> revised = revisions.stream().map(Revision::after).toList();
    var items = revised.stream().map(each -> JsonMappers.TEXT.writeValueAsString(each.values()));
    db.sql(
            """
            WITH new AS (
              SELECT at_micros(time) AS time, identity, erased, items::jsonb
              FROM unnest(:times::bigint[], :identities::bigint[], :erased::boolean[], :items::text[]) n (time, identity, erased, items)
            ), kept AS (
              INSERT INTO revisions (subject, time, identity, revised, was_erased, was_items, erasure)
              SELECT :subject, new.time, new.identity, :now, old.erased, old.items, :erasure::uuid FROM new, LATERAL (
                SELECT * FROM readings WHERE (subject, time, identity) = (:subject, new.time, new.identity) LIMIT 1
              ) old
            )
            UPDATE readings r SET erased = new.erased, items = new.items FROM new
            WHERE (r.subject, r.time, r.identity) = (:subject, new.time, new.identity)
              AND r.time BETWEEN (SELECT min(time) FROM new) AND (SELECT max(time) FROM new)
            """)
        .param("subject", subject.key())
        .param("now", JdbcColumnConverter.timestamp(tx.now()))
        .param("erasure", erasure)
        .param("times", revised.stream().mapToLong(each -> EpochMicros.of(each.time())).toArray())
        .param("identities", revised.stream().mapToLong(StoredReading::identity).toArray())
        .param("erased", revised.stream().map(StoredReading::erased).toArray(Boolean[]::new))
        .param("items", items.toArray(String[]::new))
        .update();
    logRevisions(tx, subject, revisions);
  }

  /** Adds already applied revisions to the change log, and recomputes the current state. */
  void logRevisions(LifelogTransaction tx, CachedSubject subject, List<Revision> revisions) {
    for (Revision revision : revisions) {
      StoredReading old = revision.before();
      if (!old.erased() || !revision.after().erased()) {
        ItemValues before = visibleItems(old);
        ItemValues after = visibleItems(revision.after());
        tx.log(subject, new Revised(subject.id(), old.source(), old.time(), before, after));
      }
    }
    var touched = revisions.stream().flatMap(each -> Stream.of(each.before(), each.after()));
    rebuilder.rebuild(tx, subject, touched.toList());
  }

  private static @Nullable ItemValues visibleItems(StoredReading reading) {
    return reading.erased() ? null : reading.values();
  }
}
