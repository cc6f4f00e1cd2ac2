package dev.tendril.bench.pushdown;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.pushdown.PushdownPlannerInput.Subscriber;
import dev.tendril.dpl.standing.EngineCheckpoint;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.StandingQueryEngine;
import dev.tendril.model.ReadingSource.ArchiveMode;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A simulated hub that also stores its rows and checkpoints, so that it can change engines. */
final class RestartingHub extends SimulatedHub {
  private final Map<String, Map<SubjectId, byte[]>> checkpoints = new HashMap<>();
  private final Map<String, Map<List<SubjectId>, SavedRowState>> rows = new HashMap<>();

  RestartingHub(TypeCatalog catalog, ArchiveMode archive) {
    super(catalog, archive);
  }

  /** The subscriptions whose verdict is clear. */
  Set<String> clear() {
    Set<String> clear = new HashSet<>();
    for (Watchdog watchdog : watchdogs.values()) {
      for (String id : watchdog.subscribers.keySet()) {
        if (watchdog.engine.verdict(id, SubjectId::toString).state() == Verdict.State.CLEAR) {
          clear.add(id);
        }
      }
    }
    return clear;
  }

  /** Moves every watchdog to a new engine, through its checkpoint and stored rows. */
  void handOver() {
    for (Watchdog watchdog : watchdogs.values()) {
      var checkpoint = checkpoints.computeIfAbsent(watchdog.query, first -> new HashMap<>());
      EngineCheckpoint.Clock clock =
          watchdog.engine.save(
              checkpoint::remove,
              saved ->
                  checkpoint.put(
                      saved.state().subject(), SmileMessageCodec.SMILE.writeValueAsBytes(saved)));
      watchdog.engine = new StandingQueryEngine(watchdog.plan, catalog, clock, this);
      for (byte[] saved : checkpoint.values()) {
        watchdog.engine.restore(
            SmileMessageCodec.SMILE.readValue(saved, EngineCheckpoint.Subject.class));
      }
      watchdog.subscribers.forEach((id, subscriber) -> resume(watchdog, id, subscriber));
    }
  }

  @Override
  public void rowChanged(String subscription, List<SubjectId> subjects, SavedRowState state) {
    rows.computeIfAbsent(subscription, first -> new HashMap<>())
        .compute(subjects, (same, old) -> state);
  }

  private void resume(Watchdog watchdog, String id, Subscriber subscriber) {
    List<EngineCheckpoint.Row> before = new ArrayList<>();
    rows.getOrDefault(id, Map.of())
        .forEach((subjects, state) -> before.add(new EngineCheckpoint.Row(subjects, state)));
    watchdog.engine.subscribe(
        id, subscriber.self(), ParameterBinder.bind(watchdog.plan, subscriber.params()), before);
  }
}
