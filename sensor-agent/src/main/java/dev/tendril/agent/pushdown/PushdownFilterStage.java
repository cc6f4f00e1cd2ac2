package dev.tendril.agent.pushdown;

import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.outbox.ReadingOutbox;
import dev.tendril.agent.pipeline.PipelineStage;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate.PassedReading;
import dev.tendril.dpl.pushdown.TaskAssignment;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.OutboxBatch;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Withholds from the hub the readings that none of its queries needs. Runs under the DB lock. */
public final class PushdownFilterStage {
  private static final int NOT_PASSED = -1;
  private static final int MOST_IN_BATCH = 200;

  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentDatabase store;
  private final ReadingOutbox outbox;

  /** Decides which readings to send. Tags each with its API key's id, empty for the agent's key. */
  private final ReadingHoldBackGate<Optional<String>> gate = new ReadingHoldBackGate<>();

  /** The traffic saved: bytes of JSON withheld, minus those that were sent later or twice. */
  private final LongAdder spared = new LongAdder();

  private volatile long heldBack;
  private volatile int tasks;
  private volatile boolean current;

  public PushdownFilterStage(
      Clock clock,
      AgentStatusRegistry status,
      AgentDatabase store,
      AgentSourceCatalog definitions,
      ReadingPipeline pipeline,
      ReadingOutbox outbox,
      PurgedSubjectRegistry purges) {
    this.clock = clock;
    this.status = status;
    this.store = store;
    this.outbox = outbox;
    pipeline.add(PipelineStage.Position.GATE, this::pass);
    status.gauge("pushdown.heldBack", () -> heldBack);
    status.gauge("pushdown.bytesHeldBack", () -> Math.max(0, spared.sum()));
    status.gauge("pushdown.tasks", () -> tasks);
    status.gauge("pushdown.current", () -> current ? 1 : 0);
    purges.onPurge(purged -> store.run(sql -> forget(purged, definitions)));
  }

  AgentSensorAreas coverage() {
    return store.get(sql -> gate.coverage());
  }

  boolean outgrew(AgentSensorAreas asked) {
    return store.get(sql -> gate.needsNewRegions(asked));
  }

  void assign(TaskAssignment assignment, AgentSensorAreas answered) {
    step(now -> gate.assign(assignment, answered, now));
    List<String> broken = store.get(sql -> gate.taskErrors());
    status.counter("pushdown.brokenTasks").add(broken.size());
    if (broken.isEmpty()) {
      status.clearFault("pushdown");
    } else {
      status.fault("pushdown", "Its sources send everything, because of " + broken.get(0));
    }
  }

  void renewLease() {
    store.run(sql -> gate.renewLease(clock.instant()));
  }

  void tick() {
    step(gate::tick);
  }

  void dropTasks() {
    step(gate::dropAssignment);
  }

  private void forget(PurgedSubjectRegistry.PurgeTimes purged, AgentSourceCatalog sources) {
    gate.forget(
        (source, id) ->
            sources.typeOf(source).flatMap(type -> purged.at(new SubjectId(type, id))).isPresent());
  }

  private OutboxBatch pass(ReadingSource source, OutboxBatch batch) {
    store.onRollback(gate::resend);
    Instant now = clock.instant();
    Optional<String> key = Optional.ofNullable(batch.key());
    // Match by the identity of values(): the filter copies a reading but keeps that object.
    var places = new IdentityHashMap<ItemValues, Integer>();
    List<Reading> own = new ArrayList<>();
    List<PassedReading<Optional<String>>> earlier = new ArrayList<>();
    for (Reading reading : batch.readings()) {
      places.put(reading.values(), NOT_PASSED);
      for (PassedReading<Optional<String>> passed : gate.offer(source.name(), key, reading, now)) {
        Integer place = places.get(passed.reading().values());
        if (place == null) {
          earlier.add(passed);
        } else if (place == NOT_PASSED) {
          places.put(passed.reading().values(), own.size());
          own.add(passed.reading());
        } else {
          own.set(place, passed.reading());
        }
      }
    }
    batch.readings().stream()
        .filter(reading -> Objects.equals(places.get(reading.values()), NOT_PASSED))
        .forEach(reading -> spared.add(bytes(reading)));
    // Send previously withheld readings separately, so this upload's totals count only its own.
    send(earlier);
    status.counter("pushdown.sent").add(own.size());
    return batch.with(own);
  }

  private void step(Function<Instant, List<PassedReading<Optional<String>>>> work) {
    store.run(
        sql -> {
          store.onRollback(gate::resend);
          send(work.apply(clock.instant()));
        });
  }

  private void send(List<PassedReading<Optional<String>>> passed) {
    List<Reading> run = new ArrayList<>();
    for (int i = 0; i < passed.size(); i++) {
      PassedReading<Optional<String>> each = passed.get(i);
      run.add(each.reading());
      spared.add(-bytes(each.reading()));
      if (i + 1 == passed.size()
          || run.size() == MOST_IN_BATCH
          || !passed.get(i + 1).source().equals(each.source())
          || !passed.get(i + 1).origin().equals(each.origin())) {
        outbox.add(new OutboxBatch(each.source(), each.origin().orElse(null), run, List.of()));
        run = new ArrayList<>();
      }
    }
    status.counter("pushdown.sent").add(passed.size());
    heldBack = gate.heldBack();
    tasks = gate.tasks();
    current = gate.hasLease();
  }

  private static int bytes(Reading reading) {
    return JsonMappers.TEXT.writeValueAsBytes(reading).length;
  }
}
