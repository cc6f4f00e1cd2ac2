package dev.tendril.query.sensors;

import static dev.tendril.platform.JdbcColumnConverter.instant;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SiteSubjectFacts.SubjectFacts;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Tells other services what the stored readings say about a site's subjects. */
@RestController
final class SiteSubjectsController {
  /** If a type has more subjects outside the site, their distance to the site is taken as 0. */
  private static final int MOST_MEASURED = 2_000;

  private static final int MOST_REVISIONS = 500;

  /** Distances in metres are rounded down to these, so movement seldom changes the response. */
  private static final List<Double> STEPS = List.of(100_000.0, 10_000.0, 1_000.0);

  /** An upper bound on the error from rounding positions to a thousandth of a degree. */
  private static final double ROUNDING_METRES = 100;

  /** An agent that withholds a subject's readings still sends one at this interval. */
  private static final Duration HEARTBEAT = Duration.ofMinutes(1);

  private static final String SUBJECTS =
      "published.subjects s LEFT JOIN published.custody c USING (type, id)";

  /** {@code relayed} is true if the subject's newest reading came through the site's agents. */
  private record SiteSubject(SubjectState state, boolean relayed) {}

  private final JdbcClient db;
  private final LifelogReader log;
  private final Clock clock;

  SiteSubjectsController(JdbcClient db, LifelogReader log, Clock clock) {
    this.db = db;
    this.log = log;
    this.clock = clock;
  }

  @PostMapping("/internal/sites/{site}/facts")
  SiteSubjectFacts facts(@PathVariable String site, @RequestBody SiteSubjectFacts.Request request) {
    TypeCatalog catalog = log.catalog();
    List<SubjectFacts> notes = new ArrayList<>();
    List<SiteSubject> subjects = ownSubjects(site, request, catalog);
    SetMultimap<SubjectId, Instant> revisions =
        revisions(subjects.stream().map(own -> own.state().subject()).toList());
    Set<Point> places = new HashSet<>();
    Set<SubjectId> heardHere = new HashSet<>();
    for (SiteSubject own : subjects) {
      SubjectState state = own.state();
      Set<String> statics = catalog.staticProperties(state.subject().type());
      note(state, statics, revisions.get(state.subject())).ifPresent(notes::add);
      Instant heard = state.heard(statics);
      // A subject still counts as at the site if only a static property, such as its name, is
      // newer.
      if (own.relayed() || (heard != null && heard.isBefore(state.time()))) {
        heardHere.add(state.subject());
        state.values().points().forEach(point -> places.add(rounded(point)));
      }
    }
    Map<String, Double> elsewhere = new TreeMap<>();
    for (String type : request.types()) {
      List<SubjectState> others = others(site, type);
      Set<String> statics = catalog.staticProperties(type);
      List<SubjectState> live =
          others.stream()
              .filter(other -> !heardHere.contains(other.subject()) && !other.outOfService(statics))
              .filter(other -> catalog.neverStale(type) || other.heard(statics) != null)
              .toList();
      if (others.size() > MOST_MEASURED) {
        elsewhere.put(type, 0.0);
      } else if (!live.isEmpty()) {
        elsewhere.put(type, gap(live, places, catalog.drift(type)));
      }
    }
    return new SiteSubjectFacts(notes, elsewhere);
  }

  @GetMapping("/internal/sites/{site}/silence")
  SiteSubjectFacts.SilentAgentEvidence silence(
      @PathVariable String site, @RequestParam long sinceMillis) {
    TypeCatalog catalog = log.catalog();
    Set<String> heard = new HashSet<>();
    Set<String> held = new HashSet<>();
    db.sql(
            """
            SELECT type, max(s.time) AS time, max(s.received) FILTER (
              WHERE c.custody ->> 'site' = :site AND jsonb_array_length(c.custody -> 'held') > 0) AS held
            FROM %s WHERE coalesce(c.custody ->> 'site', :site) = :site GROUP BY type
            """
                .formatted(SUBJECTS))
        .param("site", site)
        .query(
            row -> {
              String type = row.getString("type");
              List<String> names =
                  catalog.lineage(type).stream()
                      .map(ancestor -> NameRules.fold(ancestor.name()))
                      .toList();
              if (instant(row, "time").toEpochMilli() > sinceMillis) {
                heard.addAll(names);
              }
              Duration trust =
                  HEARTBEAT.plus(catalog.fresh(type).orElse(StalenessSettings.DEFAULT_TRUST));
              if (row.getObject("held") != null
                  && instant(row, "held").plus(trust).isAfter(clock.instant())) {
                held.addAll(names);
              }
            });
    return new SiteSubjectFacts.SilentAgentEvidence(heard, held);
  }

  /** The subjects that have a key of the site or that its agents reported, in a stable order. */
  private List<SiteSubject> ownSubjects(
      String site, SiteSubjectFacts.Request request, TypeCatalog catalog) {
    List<SubjectId> keyed = request.subjects();
    Stream<String> keyTypes = keyed.stream().map(subject -> catalog.storedName(subject.type()));
    return db.sql(
            """
            SELECT s.*, coalesce(c.custody ->> 'site' = :site, false) AS relayed FROM %s
            WHERE type = ANY(:types) AND (c.custody ->> 'site' = :site
              OR (type, id) IN (SELECT * FROM unnest(:keyTypes::text[], :keyIds::text[]))
              OR (type, id) IN (SELECT t.type, t.id COLLATE "C" FROM topology_sensors t WHERE owner = :owner))
            ORDER BY type, id
            """
                .formatted(SUBJECTS))
        .param("site", site)
        .param("owner", SiteOwnerId.ofSite(site))
        .param("types", request.types().toArray(String[]::new))
        .param("keyTypes", keyTypes.toArray(String[]::new))
        .param("keyIds", keyed.stream().map(SubjectId::id).toArray(String[]::new))
        .query(
            (row, index) ->
                new SiteSubject(LifelogRowMappers.state(row), row.getBoolean("relayed")))
        .list();
  }

  /** By subject, the times of the readings most recently corrected, erased or restored. */
  private SetMultimap<SubjectId, Instant> revisions(List<SubjectId> subjects) {
    SetMultimap<SubjectId, Instant> times = HashMultimap.create();
    db.sql(
            """
            SELECT type, id, time FROM published.erased_items
            WHERE (type, id) IN (SELECT * FROM unnest(?::text[], ?::text[])) ORDER BY serial DESC LIMIT ?
            """)
        .param(subjects.stream().map(SubjectId::type).toArray(String[]::new))
        .param(subjects.stream().map(SubjectId::id).toArray(String[]::new))
        .param(MOST_REVISIONS)
        .query(
            (RowCallbackHandler)
                row -> times.put(LifelogRowMappers.subject(row), instant(row, "time")));
    return times;
  }

  private List<SubjectState> others(String site, String type) {
    return db.sql(
            "SELECT s.* FROM %s WHERE type = ? AND c.custody ->> 'site' IS DISTINCT FROM ? LIMIT ?"
                .formatted(SUBJECTS))
        .params(type, site, MOST_MEASURED + 1)
        .query((row, index) -> LifelogRowMappers.state(row))
        .list();
  }

  private static Optional<SubjectFacts> note(
      SubjectState state, Set<String> statics, Set<Instant> revisions) {
    Map<String, Object> items = new TreeMap<>(state.values().map());
    items.keySet().removeIf(item -> !statics.contains(NameRules.fold(item)));
    Instant heard = requireNonNullElse(state.heard(statics), Instant.EPOCH);
    Instant after = state.outOfService(statics) ? heard : null;
    SubjectState revised = revised(state, revisions);
    return items.isEmpty() && after == null && revised == null
        ? Optional.empty()
        : Optional.of(new SubjectFacts(state.subject(), new ItemValues(items), after, revised));
  }

  /** The values from revised readings, or all values if a later reading was erased. */
  private static @Nullable SubjectState revised(SubjectState state, Set<Instant> revisions) {
    boolean all = revisions.stream().anyMatch(state.time()::isBefore);
    Map<String, Object> items = new TreeMap<>(state.values().map());
    items.keySet().removeIf(item -> !all && !revisions.contains(state.timeOf(item)));
    Map<String, Instant> times = new TreeMap<>();
    items.keySet().forEach(item -> times.put(item, state.timeOf(item)));

    if (times.isEmpty()) {
      return null;
    }
    // Use the newest edited value's time, so that new readings do not change the response.
    Instant newest = Collections.max(times.values());
    return new SubjectState(state.subject(), newest, newest, new ItemValues(items), times);
  }

  private static double gap(List<SubjectState> others, Set<Point> places, double drift) {
    double least =
        others.stream()
            .flatMap(state -> state.values().points().stream())
            .flatMapToDouble(point -> places.stream().mapToDouble(point::distanceTo))
            .min()
            .orElse(0);
    double certain = least - drift - ROUNDING_METRES;
    return STEPS.stream().filter(step -> step <= certain).findFirst().orElse(0.0);
  }

  private static Point rounded(Point point) {
    return new Point(
        Math.rint(point.lat() * 1_000) / 1_000, Math.rint(point.lon() * 1_000) / 1_000);
  }
}
