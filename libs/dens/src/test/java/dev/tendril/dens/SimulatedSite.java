package dev.tendril.dens;

import dev.tendril.dens.merge.HashTreeComparison;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.merge.MeshRole;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.dens.state.SubscriptionEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Real replicas and a hub's ledger, on a network, clocks and disks that a test controls. Nothing in
 * it depends on anything but the seed.
 */
final class SimulatedSite {
  private static final int TICK = 400;

  private record Event(long time, long number, Runnable action) {}

  /** One machine. Its replica is null while it is down. */
  final class Agent {
    final String name;
    final ReplicaSettings settings;
    final InMemoryReplicaStore disk = new InMemoryReplicaStore(entry -> onDurable.accept(entry));
    final List<NotificationEntry> arrived = new ArrayList<>();
    Set<String> publishes = Set.of();
    AgentReplica replica;
    int partition;
    boolean uplink;
    long skew;
    double rate = 1;
    private boolean stirred;

    private Agent(String name, ReplicaSettings settings) {
      this.name = name;
      this.settings = settings;
    }

    void start() {
      long boot = now;
      WallAndMonotonicClocks clocks =
          new WallAndMonotonicClocks(
              () -> CraneWarningSamples.TIME.plusMillis(now + skew),
              () -> (long) ((now - boot) * rate));
      disk.failing = false;
      replica = new AgentReplica(name, settings, disk, clocks, random.split());
      replica.listen(
          new ReplicaListener() {
            @Override
            public void subscriptionsChanged() {
              stirred = true;
            }

            @Override
            public void arrived(NotificationEntry notification) {
              arrived.add(notification);
            }
          });
      replica.connect((to, message) -> send(this, agents.get(to), message));
      replica.advertise(settings.duty() == MeshRole.SUBSCRIBER ? Set.of() : publishes);
      replica.uplink(uplink);
      regroup();
    }

    void crash() {
      replica = null;
      regroup();
    }

    /** Returns whether the agent was running and committed the change. */
    boolean attempt(Consumer<AgentReplica> call) {
      try {
        if (replica != null) {
          call.accept(replica);
        }
        return replica != null;
      } catch (InMemoryReplicaStore.Failure e) {
        return false;
      }
    }

    /** Stands in for the watchdogs: every subscription is about cranes, and can be installed. */
    private void tick() {
      attempt(
          it -> {
            it.tick();
            if (stirred) {
              it.subscriptions().forEach(known -> it.needs(known.id(), Set.of("Crane")));
              it.installed(
                  it.assigned().stream().map(SubscriptionEntry::id).collect(Collectors.toSet()));
              stirred = false;
            }
          });
      after(TICK, this::tick);
    }
  }

  final SplittableRandom random;
  final InMemoryReplicaStore hubDisk =
      new InMemoryReplicaStore(entry -> this.onDurable.accept(entry));
  final ReplicatedEntrySet hub = new ReplicatedEntrySet(hubDisk);
  private final Map<String, Agent> agents = new TreeMap<>();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          (a, b) ->
              a.time != b.time ? Long.compare(a.time, b.time) : Long.compare(a.number, b.number));
  private long now;
  private long scheduled;

  Consumer<ReplicaEntry> onDurable = entry -> {};

  /** Rewrites each message in transit, or returns null to drop it. */
  UnaryOperator<MeshMessage> wire = message -> message;

  /** The share of messages that are lost. As many are repeated, and as many delayed by seconds. */
  double trouble;

  /** The latency of a message that is not delayed by a fault. */
  int latency = 5;

  /** How long a node may take to notice who is in its partition. */
  int detection = 1;

  SimulatedSite(long seed) {
    random = new SplittableRandom(seed);
  }

  Agent add(String name, ReplicaSettings settings, String... publishes) {
    Agent agent = new Agent(name, settings);
    agent.publishes = Set.of(publishes);
    agents.put(name, agent);
    agent.start();
    after(random.nextInt(TICK), agent::tick);
    return agent;
  }

  List<Agent> agents() {
    return List.copyOf(agents.values());
  }

  /** Partitions these agents from the others. With none given, reconnects all. */
  void cut(Agent... apart) {
    agents
        .values()
        .forEach(agent -> agent.partition = Arrays.asList(apart).contains(agent) ? 1 : 0);
    regroup();
  }

  /** Each agent learns of the membership change after its own delay. */
  void regroup() {
    for (Agent agent : agents.values()) {
      after(random.nextInt(detection), () -> agent.attempt(it -> it.members(around(agent))));
    }
  }

  void run(long millis) {
    long end = now + millis;
    while (!events.isEmpty() && events.peek().time() <= end) {
      Event event = events.remove();
      now = event.time();
      event.action().run();
    }
    now = end;
  }

  /** Runs one merge round with the hub, cut off after the given number of calls. */
  void mergeWithHub(Agent agent, int calls) {
    agent.attempt(
        replica -> {
          Optional<MergeStep> next = Optional.of(replica.summary());
          for (int call = 0; call < calls && next.isPresent(); call++) {
            next = carry(next).flatMap(this::askHub);
            next = carry(next).flatMap(replica::answer);
          }
        });
  }

  void atHub(Runnable change) {
    hubDisk.atomically(
        () -> {
          change.run();
          return hub.flush();
        });
  }

  void foldAtHub() {
    atHub(() -> hub.fold(hubDisk.over(0, Integer.MAX_VALUE), "hub"));
  }

  private Optional<MergeStep> carry(Optional<MergeStep> step) {
    return step.map(it -> (MergeStep) wire.apply(it));
  }

  private Optional<MergeStep> askHub(MergeStep step) {
    if (step instanceof MissingEntries difference) {
      atHub(() -> difference.entries().forEach(hub::add));
    }
    return HashTreeComparison.answer(hub, ReplicaDigest.ALL, step);
  }

  private Set<String> around(Agent agent) {
    Set<String> names = new TreeSet<>();
    for (Agent other : agents.values()) {
      if (other.replica != null && other.partition == agent.partition) {
        names.add(other.name);
      }
    }
    return names;
  }

  private void send(Agent from, Agent to, MeshMessage sent) {
    MeshMessage message = wire.apply(sent);
    if (message == null || from.partition != to.partition || troubled()) {
      return;
    }
    do {
      int delay = trouble == 0 ? latency : random.nextInt(troubled() ? 4_000 : 50);
      after(delay, () -> to.attempt(replica -> replica.receive(from.name, message)));
    } while (troubled());
  }

  private boolean troubled() {
    return trouble > 0 && random.nextDouble() < trouble;
  }

  private void after(long delay, Runnable action) {
    events.add(new Event(now + delay, scheduled++, action));
  }
}
