package dev.tendril.bench.pushdown;

import dev.tendril.bench.harness.BenchmarkResult;
import dev.tendril.bench.pushdown.AgentControlTraffic.SiteRole;
import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.PushdownPlannerInput.Subscriber;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.ReadingSource.ArchiveMode;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Measures an hour of agents' traffic with and without pushdown (filtering at the agent). */
public final class PushdownBenchmark {
  private static final String WARNING =
      """
      SELECT arm.id, DIFF(me.location, arm.location) AS distance
      FROM Self me, Crane_Arm arm
      WHERE DIFF(me.location, arm.location) < :range
      EVERY :period CLEAR AFTER 10 seconds""";
  private static final Map<String, Object> PARAMS =
      Map.of("range", "100 feet", "period", "5 seconds");
  private static final int WORKERS = 50;
  private static final int CRANES = 20;
  private static final int SECONDS = 3_600;
  private static final long SEED = 1;

  /** The side of the square site, in metres. */
  private static final int WIDE = 3_000;

  /** The side of a smaller site, where workers are near cranes more often and less is saved. */
  private static final int CROWDED = 1_000;

  /** A site promotes this many of its agents to hold the notifications. */
  private static final int MEDIATORS = 2;

  /** {@code notifications} has the number that the hub made in each second. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Run(
      List<SubscriberNotice> notices,
      int[] notifications,
      int agents,
      NetworkByteCounter wire,
      long sent) {
    /** All bytes, if the workers' keys belong to the agents' site. */
    double bytes() {
      int mediators = Math.min(agents, MEDIATORS);
      return wire.all()
          + control(SiteRole.MEDIATOR, mediators)
          + control(SiteRole.PUBLISHER, agents - mediators);
    }

    double bytesWithoutSiteKeys() {
      return wire.all() + control(SiteRole.NONE, agents);
    }

    private double control(SiteRole role, int count) {
      return (double) count * AgentControlTraffic.bytes(role, notifications);
    }
  }

  private record RunComparison(Run with, Run without) {
    double ratio(ToDoubleFunction<Run> figure) {
      return figure.applyAsDouble(with) / figure.applyAsDouble(without);
    }

    Map<String, Object> figures() {
      Map<String, Object> figures = new LinkedHashMap<>();
      figures.put("Bytes", with.bytes());
      figures.put("BaselineBytes", without.bytes());
      figures.put("Ratio", ratio(Run::bytes));
      figures.put("RatioWithoutSiteKeys", ratio(Run::bytesWithoutSiteKeys));
      figures.put("RatioOfReadingsAndTasks", ratio(run -> run.wire.all()));
      figures.put("BytesOfReadingsAndTasks", with.wire.all());
      figures.put("BytesOfTasks", with.wire.tasks());
      figures.put("ShareOfReadings", ratio(Run::sent));
      figures.put(
          "SameEntersAndExits",
          with.notices.stream().filter(notice -> notice.kind() != Kind.UPDATE).count());
      return figures;
    }
  }

  private PushdownBenchmark() {}

  public static BenchmarkResult measure() {
    RunComparison wide = compare(WIDE, CRANES);
    Map<String, Object> more = new LinkedHashMap<>();
    wide.figures().forEach((name, figure) -> more.put("wide" + name, figure));
    compare(CROWDED, CRANES)
        .figures()
        .forEach((name, figure) -> more.put("crowded" + name, figure));
    more.put("ratioWithOneAgent", compare(WIDE, 1).ratio(Run::bytes));
    return new BenchmarkResult(
        wide.with.bytes(), wide.without.bytes(), "bytes on the agents' links", more);
  }

  private static RunComparison compare(int side, int agents) {
    Run with = run(ArchiveMode.MATCHES, side, agents);
    Run without = run(ArchiveMode.ALL, side, agents);
    if (with.notices.isEmpty() || !with.notices.equals(without.notices)) {
      throw new IllegalStateException(
          "The notifications differ: %d with pushdown, and %d without."
              .formatted(with.notices.size(), without.notices.size()));
    }
    return new RunComparison(with, without);
  }

  /** Simulates the hour. With pushdown, the hub's filters reach the agents a second later. */
  private static Run run(ArchiveMode archive, int side, int agentCount) {
    SimulatedCraneSite site = new SimulatedCraneSite(SEED, side, WORKERS, CRANES);
    var hub = new SimulatedHub(SimulatedCraneSite.catalog(Duration.ofSeconds(10)), archive);
    NetworkByteCounter wire = new NetworkByteCounter();
    List<SimulatedAgent> agents =
        IntStream.range(0, agentCount).mapToObj(i -> new SimulatedAgent(wire)).toList();
    for (int i = 0; i < WORKERS; i++) {
      SubjectId self = new SubjectId(SimulatedCraneSite.WORKER, "worker-" + i);
      hub.subscribe(self.id(), WARNING, new Subscriber(self, PARAMS), SimulatedCraneSite.START);
    }
    int[] notifications = new int[SECONDS];
    for (int second = 1; second <= SECONDS; second++) {
      int before = hub.notices.size();
      Instant now = SimulatedCraneSite.START.plusSeconds(second);
      site.move(SimulatedCraneSite.WALKING);
      var phones = IntStream.range(0, WORKERS).mapToObj(i -> site.worker(i, now)).toList();
      hub.store(SimulatedCraneSite.WORKER, phones, now);
      Predicate<AgentSensorAreas> changes = hub.planner.takeChanges();
      for (int index = 0; index < agentCount; index++) {
        SimulatedAgent agent = agents.get(index);
        int own = CRANES / agentCount;
        agent.listen(now);
        IntStream cranes = IntStream.range(index * own, (index + 1) * own);
        agent.accept(cranes.mapToObj(i -> site.crane(i, now)).toList(), now);
        agent.tick(now);
        hub.store(SimulatedCraneSite.CRANE, agent.relay(true), now);
        agent.dial(now);
        agent.serve(hub, changes, now);
      }
      hub.tick(Duration.ofSeconds(1), now);
      notifications[second - 1] = hub.notices.size() - before;
    }
    return new Run(
        hub.notices,
        notifications,
        agentCount,
        wire,
        agents.stream().mapToLong(SimulatedAgent::sent).sum());
  }
}
