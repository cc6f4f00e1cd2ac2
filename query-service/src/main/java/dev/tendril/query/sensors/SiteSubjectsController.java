package dev.tendril.query.sensors;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.history.revisions.RevisionReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SiteSubjectFacts.SubjectFacts;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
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

  /** {@code relayed} is true if the subject's newest reading came through the site's agents. */
  private record SiteSubject(SubjectState state, boolean relayed) {}

  private final JdbcClient db;
  private final LifelogReader log;
  private final RevisionReader revisionReader;
  private final Clock clock;

  SiteSubjectsController(
      JdbcClient db, LifelogReader log, RevisionReader revisionReader, Clock clock) {
    this.db = db;
    this.log = log;
    this.revisionReader = revisionReader;
    this.clock = clock;
  }

  @PostMapping("/internal/sites/{site}/facts")
  SiteSubjectFacts facts(@PathVariable String site, @RequestBody SiteSubjectFacts.Request request) {
    TypeCatalog catalog = log.catalog();
    List<SubjectFacts> notes = new ArrayList<>();
    List<SiteSubject> subjects = log.snapshot(snapshot -> ownSubjects(site, request, snapshot));
    SetMultimap<SubjectId, Instant> revisions =
        revisionReader.latest(
            subjects.stream().map(own -> own.state().subject()).toList(), MOST_REVISIONS);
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
    Instant since = Instant.ofEpochMilli(sinceMillis);
    return log.snapshot(
        snapshot -> {
          Set<String> heard = new HashSet<>();
          Set<String> held = new HashSet<>();
          for (SubjectType type : snapshot.catalog().types()) {
            List<String> names =
                snapshot.catalog().lineage(type.name()).stream()
                    .map(ancestor -> NameRules.fold(ancestor.name()))
                    .toList();
            if (heardAfter(since, site, type.name(), snapshot)) {
              heard.addAll(names);
            }
            if (heldBack(site, type.name(), snapshot)) {
              held.addAll(names);
            }
          }
          return new SiteSubjectFacts.SilentAgentEvidence(heard, held);
        });
  }

  /** Whether a subject that no other site relays has a reading from a later millisecond. */
  private static boolean heardAfter(
      Instant since, String site, String type, LifelogSnapshot snapshot) {
    return Iterables.any(
        snapshot.states().newerThan(since.plusNanos(999_000), type),
        subject -> subject.site() == null || site.equals(subject.site()));
  }

  /** Whether the site's agents may still be holding back readings of the type. */
  private boolean heldBack(String site, String type, LifelogSnapshot snapshot) {
    Duration fresh = snapshot.catalog().fresh(type).orElse(StalenessSettings.DEFAULT_TRUST);
    Instant oldestTrusted = clock.instant().minus(HEARTBEAT).minus(fresh);
    return Iterables.any(
        snapshot.states().relayedBy(site, type),
        subject ->
            subject.custody() != null
                && !subject.custody().held().isEmpty()
                && subject.state() != null
                && subject.state().received().isAfter(oldestTrusted));
  }

  /** The subjects that have a key of the site or that its agents reported, in a stable order. */
  private List<SiteSubject> ownSubjects(
      String site, SiteSubjectFacts.Request request, LifelogSnapshot snapshot) {
    List<SubjectId> named = new ArrayList<>(request.subjects());
    named.addAll(
        db.sql("SELECT type, id FROM topology_sensors WHERE owner = ?")
            .param(SiteOwnerId.ofSite(site))
            .query((row, index) -> LifelogRowMappers.subject(row))
            .list());
    Set<StoredSubject> found =
        new TreeSet<>(
            Comparator.comparing((StoredSubject subject) -> subject.id().type())
                .thenComparing(subject -> subject.id().id()));
    snapshot.states().findEach(named).forEach(found::add);
    request.types().forEach(type -> snapshot.states().relayedBy(site, type).forEach(found::add));
    List<SiteSubject> own = new ArrayList<>();
    for (StoredSubject subject : found) {
      if (subject.state() != null && request.types().contains(subject.id().type())) {
        own.add(new SiteSubject(subject.state(), site.equals(subject.site())));
      }
    }
    return own;
  }

  private List<SubjectState> others(String site, String type) {
    Iterable<StoredSubject> others =
        Iterables.filter(log.states().subjects(List.of(type)), other -> !site.equals(other.site()));
    return ImmutableList.copyOf(Iterables.limit(CurrentStates.statesOf(others), MOST_MEASURED + 1));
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
