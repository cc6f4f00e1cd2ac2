package dev.tendril.dens;

import static java.util.Objects.requireNonNullElse;

import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.Broadcast;
import dev.tendril.dens.merge.MeshMessage.HandOver;
import dev.tendril.dens.merge.MeshMessage.HandOverAck;
import dev.tendril.dens.merge.MeshMessage.Hello;
import dev.tendril.dens.merge.MeshMessage.HelloRequest;
import dev.tendril.dens.merge.MeshMessage.InstallWatchdogs;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.merge.MeshMessage.PushEntries;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.PublishedTypesEntry;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicaEntry.NodeIssued;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.ReplicatedEntrySet.EntryChange;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.BadInputException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The state machine behind an {@link AgentReplica}. Each input is one {@link #step}: a transaction
 * that applies the input and then runs any periodic work that is due.
 */
final class ReplicaStateMachine {
  private static final String UNRECORDED = "unrecorded";
  private static final String RUNNING = "running";
  private static final long FOLD_PERIOD = 5_000;

  /** How an entry reached this node, which decides the peers that it is forwarded to. */
  enum EntrySource {
    OWN,
    HUB,
    PUSH,
    REPAIR,
    HAND_OVER
  }

  final WatchdogAssignments installs = new WatchdogAssignments();
  final ReplicaEntryFactory issuer;
  final NodeAnnouncer announcer;
  final ReachableAgentRanking membership;
  final List<ReplicaListener> listeners = new CopyOnWriteArrayList<>();
  private final ReplicaSettings settings;
  private final ReplicaStore disk;
  private final WallAndMonotonicClocks clocks;
  private final InboxTrimmer trimmer;
  private final ReplicaEntryOffloader handOvers;
  private final AntiEntropyScheduler antiEntropy;
  private final Set<UUID> awaited = new LinkedHashSet<>();
  private final long start;
  private ReplicaContents contents;
  private PeerTransport network = PeerTransport.NONE;
  private PostCommitActions effects = new PostCommitActions();
  private List<String> chain = List.of();
  private @Nullable Set<String> published;
  private boolean stale;
  private long foldDue;
  private long now;
  private long savedAt;

  ReplicaStateMachine(
      String name,
      ReplicaSettings settings,
      ReplicaStore disk,
      WallAndMonotonicClocks clocks,
      RandomGenerator random) {
    this.settings = settings;
    this.disk = disk;
    this.clocks = clocks;
    now = disk.number(RUNNING);
    start = clocks.millis().getAsLong() - now;
    contents = new ReplicaContents(disk);
    issuer = new ReplicaEntryFactory(disk, clocks.wall(), random);
    trimmer = new InboxTrimmer(disk, clocks.wall());
    announcer = new NodeAnnouncer(name, settings);
    membership = announcer.membership;
    handOvers = new ReplicaEntryOffloader(membership, random);
    antiEntropy = new AntiEntropyScheduler(membership);
  }

  ReplicaContents contents() {
    if (stale) {
      contents = new ReplicaContents(disk);
      stale = false;
    }
    return contents;
  }

  ReplicatedEntrySet ledger() {
    return contents().ledger;
  }

  PostCommitActions effects() {
    return effects;
  }

  /** This node's uptime in milliseconds, summed over all restarts. */
  long now() {
    return now;
  }

  /** Applies one input. The caller must have opened a transaction. */
  void step(Runnable input) {
    now = clocks.millis().getAsLong() - start;
    disk.setUptime(now);
    disk.onRollback(this::recover);
    PostCommitActions own = new PostCommitActions();
    effects = own;
    input.run();
    runDueWork();
    disk.afterCommit(() -> own.dispatch(membership, network, listeners));
  }

  /** After a rollback, reloads the in-memory state and announces this node to its peers again. */
  private void recover() {
    stale = true;
    chain = List.of();
    announcer.repeatHello();
  }

  void connect(PeerTransport peers) {
    network = peers;
    setReachable(Set.of());
  }

  void setReachable(Set<String> members) {
    announcer.setReachable(members);
    antiEntropy.requestRound();
    effects.subscriptionsChanged();
  }

  void publishes(Set<String> types) {
    published = WatchdogAssignments.lowerCased(types);
  }

  /** Replicates the inbox here for a while. Returns whether it is still being fetched. */
  boolean replicateInbox(UUID subscription) {
    announcer.holdInbox(subscription, now);
    boolean behind = !fetched(subscription);
    if (behind) {
      awaited.add(subscription);
    }
    return behind;
  }

  void receive(String from, MeshMessage message) {
    if (from.equals(membership.self())) {
      throw new BadInputException("It comes from another agent with this one's name.");
    }
    if (message instanceof Hello hello) {
      onHello(from, hello);
    } else if (message instanceof HelloRequest who) {
      onHello(from, who.own());
      effects.send(from, membership.own());
    } else if (message instanceof PushEntries push) {
      takePush(push);
    } else if (message instanceof MergeStep step) {
      if (step instanceof MissingEntries difference) {
        take(difference.entries(), EntrySource.REPAIR);
      }
      antiEntropy.step(from, step, ledger(), effects, now);
    } else if (message instanceof HandOver handOver && membership.isMediator()) {
      take(handOver.entries(), EntrySource.HAND_OVER);
      ReplicaEntryOffloader.forward(handOver, ledger().digest(), effects);
    } else if (message instanceof HandOverAck kept) {
      handOvers.complete(kept, ledger(), announcer.wanted(contents(), now));
    } else if (message instanceof InstallWatchdogs install
        && installs.assign(install.subscriptions())) {
      effects.subscriptionsChanged();
    } else if (message instanceof Broadcast broadcast) {
      effects.notifyListeners(listener -> listener.received(from, broadcast.payload()));
    }
  }

  void take(List<ReplicaEntry> entries, EntrySource via) {
    entries.forEach(entry -> ledger().add(entry));
    processChanges(via);
  }

  private void onHello(String from, Hello hello) {
    if (membership.recordHello(from, hello)) {
      effects.subscriptionsChanged();
    } else if (membership.isHead() && membership.view().contains(from)) {
      // Ask again, since the last request to install watchdogs may have been lost.
      installs.request(from, contents().index, membership, effects);
    }
  }

  private void takePush(PushEntries push) {
    ReplicatedEntrySet ledger = ledger();
    for (ReplicaEntry entry : push.entries()) {
      if (!(entry instanceof NotificationEntry notification)) {
        ledger.add(entry);
      } else if (!ReplicaDigest.has(membership.own().holds(), notification.branch())) {
        onNotification(notification);
      } else if (notification.after().stream().allMatch(ledger::knows)) {
        ledger.add(notification);
      } else {
        // An earlier notification is missing. An anti-entropy round fetches both, in order.
        antiEntropy.requestRound();
      }
    }
    processChanges(EntrySource.PUSH);
  }

  private void onNotification(NotificationEntry notification) {
    if (!notification.node().equals(membership.self())) {
      issuer.heard(notification);
      effects.notifyListeners(listener -> listener.arrived(notification));
    }
  }

  private void processChanges(EntrySource via) {
    List<EntryChange> changes = contents().flush();
    if (changes.isEmpty()) {
      return;
    }
    boolean first = via == EntrySource.OWN || via == EntrySource.HUB;
    boolean spread = first || (via == EntrySource.HAND_OVER && membership.isHead());
    for (EntryChange change : changes) {
      ReplicaEntry entry = requireNonNullElse(change.after(), change.before());
      if (spread && change.news() != null) {
        effects.pushToReplicas(change.news());
      }
      if (entry instanceof NotificationEntry notification) {
        inboxChanged(notification.to().id());
        if (change.before() == null) {
          onNotification(notification);
          if (first || (via != EntrySource.PUSH && membership.isHead())) {
            effects.pushToWatchers(notification);
          }
          contents.earlyAcks.applyTo(notification).ifPresent(ledger()::add);
        }
      } else if (entry instanceof SubscriptionEntry subscription) {
        changed(subscription.id());
      } else if (entry instanceof PublishedTypesEntry) {
        effects.subscriptionsChanged();
      } else if (entry instanceof ErasedTimesEntry) {
        effects.notifyListeners(ReplicaListener::erased);
      }
    }
    if (savedAt != now) {
      savedAt = now;
      disk.number(RUNNING, now);
    }
    processChanges(EntrySource.OWN);
  }

  private void changed(UUID subscription) {
    inboxChanged(subscription);
    effects.subscriptionsChanged();
    if (contents.index.subscription(subscription) == null) {
      installs.forget(subscription);
      issuer.forget(subscription);
    }
  }

  private void inboxChanged(UUID inbox) {
    effects.inboxChanged(inbox);
    if (membership.isHead()) {
      trimmer.markChanged(inbox);
    }
  }

  private void runDueWork() {
    if (published != null) {
      advertise(published);
    }
    processChanges(EntrySource.OWN);
    if (announcer.announce(contents(), effects, now)) {
      antiEntropy.requestRound();
    }
    followMediators();
    if (membership.isHead()) {
      runHeadDuties();
    } else if (!membership.holdsAll()) {
      handOvers.offer(ledger(), announcer.wanted(contents(), now), effects, now);
    }
    antiEntropy.startIfDue(ledger(), effects, now);
    for (UUID inbox : List.copyOf(awaited)) {
      if (fetched(inbox)) {
        awaited.remove(inbox);
        effects.inboxChanged(inbox);
      }
    }
    contents.earlyAcks.save(now);
  }

  private void advertise(Set<String> types) {
    PublishedTypesEntry known = contents().index.advert(membership.self());
    if (!known.types().equals(types)) {
      ledger().add(new PublishedTypesEntry(membership.self(), known.edition() + 1, types));
    }
  }

  /** Restarts the work that depends on who the mediators are, if they have changed. */
  private void followMediators() {
    if (!chain.equals(membership.chain())) {
      if (chain.size() <= 1) {
        antiEntropy.resetCaughtUp();
      }
      chain = membership.chain();
      handOvers.cancel();
      antiEntropy.restart();
      if (membership.isHead()) {
        trimmer.takeOver();
      }
      effects.subscriptionsChanged();
    }
  }

  /** How many finished entries this node deleted without knowing that the hub had them. */
  long unrecorded() {
    return disk.number(UNRECORDED);
  }

  private void runHeadDuties() {
    trimmer.run(ledger(), contents.index, now);
    if (now >= foldDue) {
      foldDue = now + FOLD_PERIOD;
      if (ledger().digest().count() > settings.history()) {
        List<ReplicaEntry> oldest = disk.over(settings.history(), 2_000);
        ledger().fold(oldest, membership.self());
        long lost = oldest.stream().filter(it -> ledger().folded(((NodeIssued) it).dot())).count();
        if (lost > 0) {
          disk.number(UNRECORDED, unrecorded() + lost);
        }
      }
    }
    processChanges(EntrySource.OWN);
    if (effects.changedSubscriptions()) {
      membership.members().forEach(it -> installs.request(it, contents.index, membership, effects));
    }
  }

  private boolean fetched(UUID inbox) {
    boolean alone = membership.chain().size() == 1 && membership.isHead();
    return alone || ReplicaDigest.has(antiEntropy.caughtUp(), ReplicaDigest.branchOf(inbox));
  }
}
