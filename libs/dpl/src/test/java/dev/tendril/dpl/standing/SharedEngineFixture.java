package dev.tendril.dpl.standing;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A shared engine on the cranes, with storage for its checkpoint and rows. */
final class SharedEngineFixture implements StandingQueryListener {
  final List<SubscriberNotice> notices = new ArrayList<>();
  final Set<String> changedVerdicts = new HashSet<>();
  StandingQueryEngine engine;
  long memory = Long.MAX_VALUE;
  long reserved;

  private final TypeCatalog catalog;
  private final Map<String, QueryPlan> rules = new LinkedHashMap<>();
  private final Map<String, Map<List<SubjectId>, SavedRowState>> rows = new HashMap<>();
  private final Map<SubjectId, byte[]> checkpoint = new HashMap<>();
  private final List<ChangeSet> sinceCheckpoint = new ArrayList<>();
  private EngineCheckpoint.Clock clock =
      new EngineCheckpoint.Clock(0, EpochMicros.of(EngineFixture.START));

  SharedEngineFixture(TypeCatalog catalog) {
    this.catalog = catalog;
    crash();
  }

  void subscribe(String id, String query) {
    QueryPlan plan = DplCompiler.standing(query, AnalysisContext.of(catalog));
    if (SharedSubjectItems.typeServing(plan).isEmpty()) {
      throw new AssertionError("It cannot share subjects: " + query);
    }
    rules.put(id, plan);
    resume(id);
  }

  void unsubscribe(String id) {
    engine.unsubscribe(id);
    rules.remove(id);
    rows.remove(id);
  }

  void apply(ChangeSet set) {
    sinceCheckpoint.add(set);
    engine.apply(set);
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
  void crash() {
    engine =
        StandingQueryEngine.shared(
            SharedSubjectItems.of("Crane", List.of(), catalog), catalog, clock, this);
    checkpoint
        .values()
        .forEach(
            saved ->
                engine.restore(
                    SmileMessageCodec.SMILE.readValue(saved, EngineCheckpoint.Subject.class)));
    sinceCheckpoint.forEach(engine::apply);
    rules.values().forEach(plan -> engine.expect(plan, new Object[0]));
    rules.keySet().forEach(this::resume);
  }

  Verdict verdict(String id) {
    return engine.verdict(id, SubjectId::toString);
  }

  @Override
  public void notice(SubscriberNotice notice) {
    notices.add(notice);
  }

  @Override
  public void rowChanged(String id, List<SubjectId> subjects, SavedRowState state) {
    rows(id).compute(subjects, (same, old) -> state);
  }

  @Override
  public void verdictChanged(String id) {
    changedVerdicts.add(id);
  }

  @Override
  public boolean reserve(long bytes) {
    boolean granted = bytes <= Math.max(memory, reserved);
    reserved = granted ? bytes : reserved;
    return granted;
  }

  private void resume(String id) {
    List<EngineCheckpoint.Row> before = new ArrayList<>();
    rows(id).forEach((subjects, state) -> before.add(new EngineCheckpoint.Row(subjects, state)));
    engine.subscribe(id, rules.get(id), null, new Object[0], before);
  }

  private Map<List<SubjectId>, SavedRowState> rows(String id) {
    return rows.computeIfAbsent(id, first -> new HashMap<>());
  }
}
