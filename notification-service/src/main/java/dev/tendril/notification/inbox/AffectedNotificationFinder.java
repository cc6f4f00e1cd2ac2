package dev.tendril.notification.inbox;

import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds the notifications whose result row was computed from a value that is now erased. */
@Component
final class AffectedNotificationFinder {
  /** Whether notification {@code n} has a row whose query read the erased item {@code e}. */
  private static final String READS_ITEM =
      """
      n.row_json IS NOT NULL
        AND EXISTS (SELECT FROM unnest(n.involved) name WHERE owner_of(name) = e.subject)
        AND coalesce(e.item = ANY(n.items),
          e.item = 'location' OR strpos(lower(n.row_json), '"' || e.item || '":') > 0)
      """;

  /**
   * Finds the notifications that used an erased item. A result row that joins two subjects has the
   * newer subject's time, so it may be dated after the erased value was replaced. One that is dated
   * just at the replacement is {@code unsure}: it used the value if another subject set its time.
   */
  private static final String AFFECTED =
      """
      SELECT n.id, n.subscription, n.time, NOT held.surely AS unsure,
        ARRAY(SELECT name FROM unnest(n.involved) name WHERE owner_of(name) <> e.subject) AS others
      FROM (
        SELECT subject, item, min(time) AS since, max(erased) AS erased, array_agg(until) AS ends,
          range_agg(tstzrange(time, until)) AS times, range_agg(arrived) AS arrivals
        FROM erased_spans WHERE id = ANY(?) GROUP BY subject, item
      ) e
      JOIN notifications n ON n.about @> ARRAY[e.subject] AND n.time >= e.since,
      LATERAL (SELECT e.times @> n.time OR cardinality(n.involved) > 1 AND e.arrivals @> n.stored) held (surely)
      WHERE %s
        AND NOT EXISTS (SELECT FROM subscriptions WHERE id = n.subscription AND created > e.erased)
        AND (held.surely OR cardinality(n.involved) > 1 AND n.time = ANY(e.ends))
      """
          .formatted(READS_ITEM);

  record AffectedRow(String id, UUID subscription, OffsetDateTime time) {}

  private record Candidate(AffectedRow row, boolean unsure, List<SubjectId> others) {
    /** The readings that could have given the notification its time. */
    Stream<ReadingAt> readings() {
      return others.stream().map(other -> new ReadingAt(other, row.time().toInstant()));
    }
  }

  private record ReadingAt(SubjectId subject, Instant time) {
    boolean mayBeIn(Segment segment) {
      return segment.mayMatch(
          ReadingFilter.ofSubject(subject).atTimes(new long[] {EpochMicros.of(time)}));
    }
  }

  private final JdbcClient db;
  private final LifelogReader lifelog;

  AffectedNotificationFinder(JdbcClient db, LifelogReader lifelog) {
    this.db = db;
    this.lifelog = lifelog;
  }

  /** Those that an agent raised in the reported period, and that read an erased item. */
  List<AffectedRow> raisedByAgent(String site, ErasedTimesEntry reported) {
    List<AffectedRow> later =
        db.sql(
                """
            SELECT n.id, n.subscription, n.time
            FROM (SELECT subject, item, min(time) AS since FROM erased_spans GROUP BY 1, 2) e
            JOIN mesh_agents a ON a.site = ? AND a.agent <> 'hub'
              AND encode(sha256(convert_to(a.agent || ' ' || e.subject, 'UTF8')), 'hex') = ?
            JOIN notifications n ON n.about @> ARRAY[e.subject] AND n.time >= e.since
            WHERE n.site = a.site AND n.node = a.agent AND %s
            """
                    .formatted(READS_ITEM))
            .params(site, reported.subject())
            .query(AffectedRow.class)
            .list();
    return later.stream().filter(row -> reported.covers(row.time().toInstant())).toList();
  }

  /** Those that used the values of these rows of {@code erased_spans}. */
  List<AffectedRow> affected(Long[] spans) {
    List<Candidate> candidates =
        db.sql(AFFECTED).param(spans).query(AffectedNotificationFinder::candidate).list();
    Set<ReadingAt> stored =
        stored(candidates.stream().filter(Candidate::unsure).flatMap(Candidate::readings).toList());
    return candidates.stream()
        .filter(each -> !each.unsure() || each.readings().anyMatch(stored::contains))
        .map(Candidate::row)
        .toList();
  }

  /**
   * At least those of the readings that the lifelog has, or may have in a file that cannot be read.
   */
  private Set<ReadingAt> stored(List<ReadingAt> readings) {
    if (readings.isEmpty()) {
      return Set.of();
    }
    ReadingFilter filter =
        ReadingFilter.ofTypes(
                readings.stream().map(each -> each.subject().type()).distinct().toList())
            .ids(readings.stream().map(each -> each.subject().id()).distinct().toList())
            .atTimes(readings.stream().mapToLong(each -> EpochMicros.of(each.time())).toArray())
            .items(List.of());
    return lifelog.snapshot(
        snapshot -> {
          Set<ReadingAt> found = new HashSet<>();
          snapshot
              .readings()
              .forEach(
                  filter,
                  each -> found.add(new ReadingAt(each.subject(), each.time())),
                  unread ->
                      readings.stream().filter(each -> each.mayBeIn(unread)).forEach(found::add));
          return found;
        });
  }

  private static Candidate candidate(ResultSet row, int index) throws SQLException {
    return new Candidate(
        new AffectedRow(
            row.getString("id"),
            row.getObject("subscription", UUID.class),
            row.getObject("time", OffsetDateTime.class)),
        row.getBoolean("unsure"),
        Stream.of((String[]) row.getArray("others").getArray()).map(SubjectId::parse).toList());
  }
}
