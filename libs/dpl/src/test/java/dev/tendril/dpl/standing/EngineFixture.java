package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.SmileMessageCodec;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An engine with a small hub around it: a clock, current state, and storage for what the engine
 * asks to have stored. Times are seconds from the scene's start.
 */
final class EngineFixture implements StandingQueryListener {
  static final Instant START = Instant.parse("2026-05-01T08:00:00Z");
  static final Map<String, ValueKind> ITEMS =
      Map.of(
          "location",
          ValueKind.POINT,
          "x",
          ValueKind.NUMBER,
          "y",
          ValueKind.NUMBER,
          "obd",
          ValueKind.JSON,
          "zone",
          ValueKind.TEXT);

  private record Subscriber(SubjectId self, Map<String, ?> params) {}

  final List<SubscriberNotice> notices = new ArrayList<>();
  final Map<SubjectId, SubjectState> states = new LinkedHashMap<>();
  int mostRows = StandingQueryLimits.JOINED_ROWS;
  StandingQueryEngine engine;
  QueryEngineComponents parts;
  QueryPlan plan;
  TypeCatalog catalog;
  double now;

  /** The source of the readings that are reported next. */
  String source = "s";

  /** The sources, with their types, for which ticks report a backlog. */
  Map<String, String> backlogs = Map.of();

  private final List<LifelogChange.Added> history = new ArrayList<>();
  private final Map<String, Subscriber> subscribers = new LinkedHashMap<>();
  private final Map<String, Map<List<SubjectId>, SavedRowState>> rows = new HashMap<>();
  private final Map<SubjectId, byte[]> checkpoint = new HashMap<>();
  final List<ChangeSet> sinceCheckpoint = new ArrayList<>();
  private final Map<String, List<Object>> announced = new HashMap<>();
  private final Set<String> changedVerdicts = new HashSet<>();
  private EngineCheckpoint.Clock clock;
  private double lastTick;

  /** A scene in which cranes and workers stay fresh for so many seconds; 0 is for ever. */
  EngineFixture(int craneFresh, int workerFresh) {
    this(catalog(craneFresh, workerFresh));
  }

  EngineFixture(TypeCatalog catalog) {
    this.catalog = catalog;
  }

  static TypeCatalog catalog(int craneFresh, int workerFresh, SubjectType... more) {
    List<SubjectType> types = new ArrayList<>(List.of(more));
    types.add(new SubjectType("Worker", null, fresh(workerFresh), ITEMS, ITEMS));
    types.add(new SubjectType("Crane", null, fresh(craneFresh), ITEMS, ITEMS));
    types.add(new SubjectType("Crane_Arm", "Crane", null, Map.of(), ITEMS));
    return new TypeCatalog(types);
  }

  static Instant time(double seconds) {
    return EpochMicros.toInstant(EpochMicros.of(START) + Math.round(seconds * 1e6));
  }

  /** A position so many metres north of the equator. */
  static Map<String, Object> north(double metres) {
    return Map.of("location", new Point(Math.toDegrees(metres / Point.EARTH_RADIUS), 10));
  }

  /** The same with an accuracy, in metres. */
  static Map<String, Object> north(double metres, double accuracy) {
    return Map.of("location", north(metres).get("location"), "accuracy", accuracy);
  }

  /** Runs a query from now on, taking every subscription over from the one before. */
  EngineFixture run(String query) {
    Map<String, DplType> parameters =
        Map.of("range", DplType.DISTANCE, "period", DplType.DURATION, "least", DplType.NUMBER);
    plan =
        DplCompiler.standing(
            query, AnalysisContext.of(catalog).withSelf("Worker").declaring(parameters));
    StandingQueryEngine older = engine;
    engine = engine(new EngineCheckpoint.Clock(0, EpochMicros.of(time(now))));
    states.values().forEach(engine::load);
    history.forEach(engine::loadHistory);
    history.forEach(engine::loadEarlierPosition);
    if (older != null) {
      engine.inheritFrom(older);
    }
    subscribers.keySet().forEach(this::resume);
    checkAnnouncements();
    checkpoint.clear();
    checkpoint();
    return this;
  }

  EngineFixture subscribe(String id) {
    return subscribe(id, Map.of());
  }

  /** The subscriber is the worker with the subscription's id, up to any {@code #}. */
  EngineFixture subscribe(String id, Map<String, ?> params) {
    subscribers.put(id, new Subscriber(new SubjectId("Worker", id.split("#", -1)[0]), params));
    resume(id);
    checkAnnouncements();
    return this;
  }

  void unsubscribe(String id) {
    engine.unsubscribe(id);
    subscribers.remove(id);
    rows.remove(id);
  }

  EngineFixture through(String source) {
    this.source = source;
    return this;
  }

  /** A reading taken and received now. */
  EngineFixture report(String subject, Map<String, Object> values) {
    return report(subject, now, values);
  }

  /** A reading that is received now. */
  EngineFixture report(String subject, double at, Map<String, Object> values) {
    var reading =
        new LifelogChange.Added(
            SubjectId.parse(subject), source, time(at), time(now), new ItemValues(values));
    history.add(reading);
    states.compute(
        reading.subject(),
        (id, old) ->
            old == null
                ? SubjectState.of(id, reading.time(), reading.received(), reading.values())
                : old.with(reading.time(), reading.received(), reading.values()));
    return apply(reading);
  }

  /** Declares the subject out of service as of now, or takes that back. */
  EngineFixture outOfService(String subject, boolean declared) {
    SubjectId id = SubjectId.parse(subject);
    states.put(id, states.get(id).withOutOfServiceSince(declared ? time(now) : null));
    return apply(new LifelogChange.StateReplaced(id, states.get(id)));
  }

  EngineFixture purge(String subject) {
    SubjectId id = SubjectId.parse(subject);
    states.remove(id);
    history.removeIf(reading -> reading.subject().equals(id));
    return apply(new LifelogChange.Purged(id));
  }

  /** Lets time pass, with a tick at each whole second. */
  EngineFixture waitUntil(double seconds) {
    for (double tick = Math.floor(now) + 1; tick <= seconds; tick++) {
      now = tick;
      tick(now - lastTick, Set.of());
    }
    now = seconds;
    return this;
  }

  EngineFixture tick(double elapsed, Set<String> stalled) {
    lastTick = now;
    return apply(
        new LifelogChange.Ticked(
            time(now), Duration.ofMillis(Math.round(elapsed * 1e3)), stalled, backlogs));
  }

  EngineFixture apply(LifelogChange... changes) {
    ChangeSet set = new ChangeSet(0, time(now), List.of(changes));
    sinceCheckpoint.add(set);
    if (engine != null) {
      engine.apply(set);
      checkAnnouncements();
    }
    return this;
  }

  void checkpoint() {
    clock =
        engine.save(
            checkpoint::remove,
            saved ->
                checkpoint.put(
                    saved.state().subject(), SmileMessageCodec.SMILE.writeValueAsBytes(saved)));
    sinceCheckpoint.clear();
  }

  /** Loses the engine, and makes another from the last checkpoint, the log and the stored rows. */
  EngineFixture crash() {
    String stored = JsonMappers.TEXT.writeValueAsString(clock);
    engine = engine(JsonMappers.TEXT.readValue(stored, EngineCheckpoint.Clock.class));
    for (byte[] saved : checkpoint.values()) {
      engine.restore(SmileMessageCodec.SMILE.readValue(saved, EngineCheckpoint.Subject.class));
    }
    sinceCheckpoint.forEach(engine::apply);
    subscribers.keySet().forEach(this::resume);
    checkAnnouncements();
    return this;
  }

  /** The notices since the last call, each as {@code subscription kind[/reason] ids @time}. */
  List<String> heard() {
    List<String> heard = notices.stream().map(EngineFixture::describe).toList();
    notices.clear();
    return heard;
  }

  /** Each stored reading, as the state of a subject that has no other. */
  List<SubjectState> readings() {
    return history.stream()
        .map(it -> SubjectState.of(it.subject(), it.time(), it.received(), it.values()))
        .toList();
  }

  Verdict verdict(String subscription) {
    return engine.verdict(subscription, SubjectId::toString);
  }

  /** The verdict's state, and then the code of each reason. */
  String state(String subscription) {
    Verdict verdict = verdict(subscription);
    return verdict.state()
        + verdict.reasons().stream()
            .map(it -> " " + it.code())
            .distinct()
            .collect(Collectors.joining());
  }

  Map<List<SubjectId>, SavedRowState> storedRows(String subscription) {
    return rows.computeIfAbsent(subscription, id -> new HashMap<>());
  }

  @Override
  public void notice(SubscriberNotice notice) {
    notices.add(notice);
    if (notice.kind() == Matches.Kind.SUSPENDED) {
      rows.remove(notice.subscription());
    }
  }

  @Override
  public void rowChanged(String subscription, List<SubjectId> subjects, SavedRowState state) {
    storedRows(subscription).compute(subjects, (same, old) -> state);
  }

  @Override
  public void verdictChanged(String subscription) {
    changedVerdicts.add(subscription);
  }

  /** Hosts fetch a verdict only when notified, so every verdict change must be notified. */
  private void checkAnnouncements() {
    for (String id : subscribers.keySet()) {
      Verdict verdict = verdict(id);
      List<Object> outline =
          List.of(
              verdict.state(),
              verdict.rows().stream().map(Verdict.Row::subjects).toList(),
              verdict.reasons().stream().map(Verdict.Reason::code).collect(Collectors.toSet()));
      List<Object> before = announced.put(id, outline);
      if (!changedVerdicts.remove(id)) {
        assertThat(outline).as("the verdict of %s, with no announcement", id).isEqualTo(before);
      }
    }
  }

  private StandingQueryEngine engine(EngineCheckpoint.Clock from) {
    parts = new QueryEngineComponents(plan, catalog, from, this, mostRows);
    return new StandingQueryEngine(parts, false, this);
  }

  private void resume(String id) {
    Subscriber subscriber = subscribers.get(id);
    List<EngineCheckpoint.Row> before = new ArrayList<>();
    storedRows(id)
        .forEach((subjects, state) -> before.add(new EngineCheckpoint.Row(subjects, state)));
    engine.subscribe(
        id, subscriber.self(), ParameterBinder.bind(plan, subscriber.params()), before);
    assertThat(changedVerdicts).contains(id);
  }

  private static String describe(SubscriberNotice notice) {
    return "%s %s%s %s @%s"
        .formatted(
            notice.subscription(),
            notice.kind(),
            notice.reason() == null ? "" : "/" + notice.reason(),
            notice.subjects().stream().map(SubjectId::id).collect(Collectors.joining("+")),
            BigDecimal.valueOf(EpochMicros.of(notice.time()) - EpochMicros.of(START), 6)
                .stripTrailingZeros()
                .toPlainString());
  }

  private static Duration fresh(int seconds) {
    return seconds == 0 ? null : Duration.ofSeconds(seconds);
  }
}
