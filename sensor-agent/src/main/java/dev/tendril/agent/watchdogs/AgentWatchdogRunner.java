package dev.tendril.agent.watchdogs;

import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.pipeline.PipelineStage;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.OutboxBatch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs this agent's watchdogs (standing queries). Each call is one transaction, so a reading, its
 * subject's state and its notifications commit together. The database lock is the only lock.
 */
public final class AgentWatchdogRunner implements PipelineStage {
  /** Receives the watchdogs' output. Called inside the transaction, which may still roll back. */
  public record Callbacks(
      Consumer<List<Match>> subscribers,
      Consumer<SubjectGossipMessage> peers,
      Consumer<Set<String>> changedVerdicts) {}

  /** A longer gap between calls of {@link #tick} means the agent was paused; timers ignore it. */
  private static final Duration LONGEST_TICK = Duration.ofSeconds(3);

  private static final Duration SET_FORWARD = Duration.ofSeconds(10);

  private final String self;
  private final AgentDatabase store;
  private final Clock clock;
  private final Supplier<CompiledSiteCharter> rules;
  private final long heapBytes;
  private final Callbacks callbacks;
  private final PeerClockSkews skews = new PeerClockSkews();
  private Instant latest = Instant.EPOCH;
  private @Nullable AgentWatchdogState state;
  private @Nullable SiteSubscriptionPlans plans;
  private ReachableNodes partition = ReachableNodes.ALONE;

  /** {@code heapBytes} limits the memory used for subjects. */
  public AgentWatchdogRunner(
      String self,
      AgentDatabase store,
      Clock clock,
      Supplier<CompiledSiteCharter> rules,
      long heapBytes,
      Callbacks callbacks) {
    this.self = self;
    this.store = store;
    this.clock = clock;
    this.rules = rules;
    this.heapBytes = heapBytes;
    this.callbacks = callbacks;
    store.migrate(
        "watchdogs",
        SubjectStateTracker.TABLE + LastAlertStore.TABLE + RecentReadingStore.TABLE,
        ResultRowWriteBuffer.TABLE,
        AlertValueUsageLog.TABLE);
  }

  @Override
  public OutboxBatch pass(ReadingSource source, OutboxBatch batch) {
    return get(state -> batch.with(state.evaluate(source, batch.readings(), rules.get())));
  }

  public void run(SiteSubscriptionPlans wanted) {
    step(
        state -> {
          state.run(wanted);
          plans = wanted;
        });
  }

  public void setPartition(ReachableNodes next) {
    step(
        state -> {
          state.setPartition(next);
          partition = next;
        });
  }

  /** Advances the queries' timers. */
  public void tick(Duration elapsed) {
    Duration listened = elapsed.compareTo(LONGEST_TICK) > 0 ? Duration.ZERO : elapsed;
    step(state -> state.tick(listened));
  }

  public void cleanUp() {
    step(AgentWatchdogState::cleanUp);
  }

  /** Records a notification that another node sent. */
  public void arrived(String node, Match match) {
    step(state -> state.notified.note(node, match));
  }

  public void applyGossip(String from, SubjectGossipMessage gossip) {
    step(
        state -> {
          Duration skew = skews.of(from, gossip.sent(), latest);
          state.apply(state.subjects.applyGossip(from, gossip.later(skew)));
        });
  }

  /** Resends all local subjects to the peers, one of which may have missed them. */
  public void resend() {
    step(state -> state.subjects.resend(true));
  }

  /** The subjects to ask the hub about, each with the time of its newest reading here. */
  public Map<SubjectId, Instant> missed(boolean longQuietToo) {
    return get(state -> state.missed(longQuietToo));
  }

  /** The properties that may be newer at the hub, with the times of their values here. */
  public Map<SubjectId, Map<String, Instant>> unsentItems(boolean checkedToo) {
    return get(state -> state.unsentItems(checkedToo));
  }

  /** Applies the hub's answer to {@link #unsentItems}: each subject's newer values, if any. */
  public void complete(Map<SubjectId, Map<String, Instant>> asked, List<SubjectState> answer) {
    step(state -> state.complete(asked, answer));
  }

  /** Applies the states of subjects that report directly to the hub. */
  public void yieldToHub(List<SubjectState> states) {
    step(state -> state.apply(state.subjects.yieldToHub(states)));
  }

  /** Deletes subjects that the hub deleted, even if updated since: they may hold older values. */
  public void purge(PurgedSubjectRegistry.PurgeTimes purged) {
    step(state -> state.purge(id -> purged.at(id).isPresent()));
  }

  /**
   * Drops the values of the readings whose subject and time match the predicate. Returns the
   * periods in which this agent's notifications may have held those values.
   */
  public List<ErasedTimesEntry> erase(BiPredicate<SubjectId, Instant> erased) {
    return get(
        state -> {
          state.erase(erased);
          return state.usedValues.erase(self, erased);
        });
  }

  /** This agent's result for the subscription; with real subject ids if {@code realNames}. */
  public SingleAgentVerdict verdict(String subscription, boolean realNames) {
    return get(state -> state.verdict(subscription, realNames));
  }

  public LocalSubscriptionStatus outlook(String subscription) {
    return get(state -> state.outlook(subscription));
  }

  public Summary summary() {
    return get(AgentWatchdogState::summary);
  }

  /**
   * A summary of the watchdogs on this agent.
   *
   * @param published the types of the subjects that have reported here
   * @param full whether the memory budget is used up, so that some subjects are not watched
   */
  public record Summary(
      Set<String> published, Set<String> running, int watchdogs, int subjects, boolean full) {}

  private void step(Consumer<AgentWatchdogState> work) {
    get(
        state -> {
          work.accept(state);
          return true;
        });
  }

  private <T> T get(Function<AgentWatchdogState, T> work) {
    return store.get(
        sql -> {
          store.onRollback(() -> state = null);
          checkClock();
          AgentWatchdogState current = state == null ? load(sql) : state;
          current.now = latest;
          current.subjects.beginCall();
          T result = work.apply(current);
          List<Match> emitted = current.ownership.takeEmitted();
          if (current.notified.table.changed() || current.engines.rows.changed()) {
            // Also save the subjects, so a saved result row never lacks the reading that caused it.
            current.subjects.save(sql);
            current.notified.table.save(sql);
            current.engines.rows.save(sql);
          }
          Set<String> changed = current.engines.takeChangedVerdicts();
          if (!changed.isEmpty()) {
            callbacks.changedVerdicts().accept(changed);
          }
          if (!emitted.isEmpty()) {
            current.usedValues.add(emitted, current.subjects);
            callbacks.subscribers().accept(emitted);
          }
          while (current.subjects.hasUnsent()) {
            current.subjects.nextGossip(latest).ifPresent(callbacks.peers());
          }
          return result;
        });
  }

  private AgentWatchdogState load(SqliteTransaction sql) {
    AgentWatchdogState loaded = new AgentWatchdogState(self, heapBytes, latest, sql);
    state = loaded;
    loaded.setPartition(partition);
    if (plans != null) {
      loaded.run(plans);
    }
    return loaded;
  }

  /** Reads the clock for this call. Ignores a small jump back; reloads state after a large one. */
  private void checkClock() {
    Instant shown = clock.instant().truncatedTo(ChronoUnit.MICROS);
    boolean setBack = shown.plus(LONGEST_TICK).isBefore(latest);
    if (setBack) {
      state = null;
    }
    if (setBack || shown.isAfter(latest.plus(SET_FORWARD))) {
      skews.forget();
    }
    latest = setBack || shown.isAfter(latest) ? shown : latest;
  }
}
