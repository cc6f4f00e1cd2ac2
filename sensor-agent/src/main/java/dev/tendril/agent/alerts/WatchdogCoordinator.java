package dev.tendril.agent.alerts;

import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.mesh.MeshReplicator;
import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.pipeline.PipelineStage;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner.Callbacks;
import dev.tendril.agent.watchdogs.ReachableNodes;
import dev.tendril.agent.watchdogs.SiteSubscriptionPlans;
import dev.tendril.api.ApiException;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.NetworkPartition;
import dev.tendril.dens.ReplicaListener;
import dev.tendril.dens.WatchdogCoverage;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SiteCharter;
import dev.tendril.model.SubjectType;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps this agent's standing queries up to date with subscriptions, peer messages and time. */
public final class WatchdogCoordinator implements ReplicaListener {
  private static final Duration BETWEEN_TICKS = Duration.ofMillis(250);

  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentDatabase store;
  private final SiteCharterCache site;
  private final AgentReplica replica;

  /** With no peers configured, this agent is assumed to receive all of the site's readings. */
  private final boolean standalone;

  private final SubscriptionPlanner planner;
  private final AgentWatchdogRunner watchdogs;
  private final PeerGossipMessenger messenger;
  private final AgentVerdictService verdicts;
  private final SubscriptionWaiters waiters = new SubscriptionWaiters();
  private final Queue<Runnable> peerEvents = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean changed = new AtomicBoolean(true);
  private final AtomicBoolean erasures = new AtomicBoolean(true);
  private final Set<String> changedVerdicts = ConcurrentHashMap.newKeySet();
  private final AgentPeriodicScheduler.PeriodicTask worker;

  private boolean diskFailed;
  private long lastTick = System.nanoTime();
  private Set<String> peers = Set.of();
  private Set<UUID> assigned = Set.of();
  private List<Object> reported = List.of();
  private volatile AgentWatchdogRunner.Summary summary =
      new AgentWatchdogRunner.Summary(Set.of(), Set.of(), 0, 0, false);

  public WatchdogCoordinator(
      String agentId,
      Clock clock,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentHttpServer port,
      AgentHubClient hub,
      ReadingPipeline pipeline,
      PurgedSubjectRegistry purges,
      SiteCharterCache site,
      MeshReplicator mesh) {
    this.clock = clock;
    this.status = status;
    this.store = store;
    this.site = site;
    replica = mesh.replica();
    standalone = mesh.standalone();
    planner = new SubscriptionPlanner(site);
    messenger = new PeerGossipMessenger(replica, site, status);
    long heapBytes = Runtime.getRuntime().maxMemory() / 2;
    var callbacks = new Callbacks(replica::publish, messenger::broadcast, this::verdictsChanged);
    watchdogs = new AgentWatchdogRunner(agentId, store, clock, site::rules, heapBytes, callbacks);
    verdicts =
        new AgentVerdictService(agentId, scheduler, hub, site, watchdogs, messenger, this::wake);
    pipeline.add(PipelineStage.Position.WATCHDOGS, watchdogs);
    purges.onPurge(watchdogs::purge);
    status.gauge("alerts.watchdogs", () -> summary.watchdogs());
    status.gauge("alerts.subscriptions", () -> summary.running().size());
    status.gauge("alerts.subjects", () -> summary.subjects());

    worker = scheduler.every(BETWEEN_TICKS, "watchdogs", this::work);
    scheduler.every(Duration.ofSeconds(10), "tidying", this::cleanUp);
    scheduler.every(Duration.ofSeconds(1), "sightings", new HubSubjectStatePoller(hub, watchdogs));
    replica.listen(this);
    site.onChange(this::subscriptionsChanged);

    AgentSubscriptionMapper views =
        new AgentSubscriptionMapper(replica, planner, watchdogs, verdicts, site);
    var lookup = new SiteSubscriptionLookup(replica, site);
    new AgentSubscriptionRoutes(replica, site, lookup, views, waiters).addTo(port);
    new AgentInboxRoutes(replica, lookup, views, waiters).addTo(port);
  }

  @Override
  public void subscriptionsChanged() {
    changed.set(true);
    worker.wakeUp();
  }

  @Override
  public void inboxChanged(UUID subscription) {
    waiters.wake(subscription);
  }

  @Override
  public void arrived(NotificationEntry notification) {
    peerEvents.add(() -> watchdogs.arrived(notification.node(), notification.match()));
  }

  @Override
  public void received(String from, byte[] payload) {
    peerEvents.add(() -> messenger.receive(from, payload, watchdogs, verdicts.peers()));
    worker.wakeUp();
  }

  @Override
  public void erased() {
    erasures.set(true);
  }

  private void verdictsChanged(Set<String> subscriptions) {
    store.afterCommit(
        () -> {
          changedVerdicts.addAll(subscriptions);
          subscriptions.forEach(this::wake);
          worker.wakeUp();
        });
  }

  private void wake(String subscription) {
    waiters.wake(UUID.fromString(subscription));
  }

  /** Applies pending changes. After a disk failure, tells peers that no query runs here. */
  private void work() {
    try {
      if (diskFailed) {
        store.note("disk checked", clock.instant().toString());
        diskFailed = false;
      }
      step();
    } catch (ApiException e) {
      diskFailed = true;
      reported = List.of();
      replica.installed(Set.of());
      throw e;
    }
  }

  private void step() {
    // Apply peers' events before loading subscriptions, or state for a new one would be dropped.
    for (int waiting = peerEvents.size(); waiting > 0; waiting -= 100) {
      Stream<Runnable> events = Stream.generate(peerEvents::poll).limit(100);
      store.run(sql -> events.takeWhile(Objects::nonNull).forEach(Runnable::run));
    }
    boolean reviewing = changed.getAndSet(false);
    if (reviewing) {
      try {
        syncWatchdogs();
      } catch (RuntimeException | Error e) {
        changed.set(true);
        throw e;
      }
    }
    long now = System.nanoTime();
    boolean due = now - lastTick >= BETWEEN_TICKS.toNanos();
    if (due) {
      watchdogs.tick(Duration.ofNanos(now - lastTick));
      lastTick = now;
      verdicts.ticked();
    }
    if (due || reviewing) {
      report();
    }
    Set<String> told = Set.copyOf(changedVerdicts);
    changedVerdicts.removeAll(told);
    store.run(sql -> verdicts.peers().work(told));
    if (erasures.get() && store.get(sql -> erase())) {
      store.truncateWal();
    }
  }

  /** Drops the values erased at the hub. Returns whether anything has ever been erased. */
  private boolean erase() {
    erasures.set(false);
    store.onRollback(() -> erasures.set(true));
    if (replica.anyErased()) {
      replica.eraseRows(watchdogs.erase(replica::erased));
    }
    return replica.anyErased();
  }

  private void syncWatchdogs() {
    SiteCharter charter = site.rules().charter();
    if (charter.edition() == 0) {
      return;
    }
    if (messenger.announceEdition()) {
      replica.retain(
          charter.agents().stream().map(SiteCharter.Agent::id).collect(Collectors.toSet()));
    }
    List<SubscriptionEntry> live =
        replica.subscriptions().stream().filter(SubscriptionEntry::live).toList();
    planner.planIfChanged(live).ifPresent(plans -> store.run(sql -> install(plans)));
    store.run(sql -> updatePartition(live));
    waiters.wakeAll();
  }

  private void install(SiteSubscriptionPlans plans) {
    store.onRollback(planner::invalidate);
    plans.fit().forEach(it -> replica.needs(UUID.fromString(it.id()), it.needs()));
    watchdogs.run(plans);
  }

  private void updatePartition(List<SubscriptionEntry> live) {
    NetworkPartition reach = replica.reach();
    Set<String> others = new HashSet<>(reach.members());
    others.remove(reach.self());
    Set<String> covered = new HashSet<>();
    for (SubscriptionEntry subscription : live) {
      WatchdogCoverage coverage = replica.coverage(subscription.id());
      if (coverage.active() && coverage.unreachable().isEmpty()) {
        covered.add(subscription.id().toString());
      }
    }
    boolean head = reach.chain().indexOf(reach.self()) == 0;
    watchdogs.setPartition(new ReachableNodes(others, head, reach.hub(), covered));
    if (!peers.containsAll(others)) {
      messenger.requestResend();
    }
    peers = others;
    assigned = replica.assigned().stream().map(SubscriptionEntry::id).collect(Collectors.toSet());
  }

  /** Tells the peers which subject types report here, and which assigned subscriptions run. */
  private void report() {
    AgentWatchdogRunner.Summary now = watchdogs.summary();
    summary = now;
    Set<String> types = published(now);
    Set<UUID> installed = new HashSet<>(assigned);
    installed.removeIf(id -> now.full() || !now.running().contains(id.toString()));
    if (!reported.equals(List.of(types, installed))) {
      replica.advertise(types);
      replica.installed(installed);
      reported = List.of(types, installed);
      subscriptionsChanged();
    }

    if (now.full()) {
      status.fault(
          "subjects",
          "The heap has no room for more subjects. Give the agent more, or take those that have gone out of service.");
    } else {
      status.clearFault("subjects");
    }
  }

  private Set<String> published(AgentWatchdogRunner.Summary now) {
    CompiledSiteCharter rules = site.rules();
    Stream<String> expected =
        standalone ? rules.charter().sources().stream().map(ReadingSource::type) : Stream.empty();
    return Stream.concat(now.published().stream(), expected)
        .flatMap(type -> rules.catalog().lineage(type).stream())
        .map(SubjectType::name)
        .collect(Collectors.toSet());
  }

  private void cleanUp() {
    watchdogs.cleanUp();
    messenger.announce();
  }
}
