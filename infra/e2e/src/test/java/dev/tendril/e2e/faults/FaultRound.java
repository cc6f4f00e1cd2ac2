package dev.tendril.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tendril.e2e.harness.CuttableProxy;
import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.FaultInjector.Outage;
import dev.tendril.e2e.harness.HubProcess;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** One fault under load, the recovery from it, and the checks. */
final class FaultRound {
  private final int number;
  private final FaultTestbed testbed;
  private final HubProcess hub;
  private final FaultWorkload load;
  private final Random random;
  private final Set<ProcessHandle> survivors = new HashSet<>();
  private final List<Runnable> afterwards = new ArrayList<>();
  private boolean gatewayReachable = true;

  FaultRound(int number, FaultTestbed testbed, FaultWorkload load, Random random) {
    this.number = number;
    this.testbed = testbed;
    this.hub = testbed.hub();
    this.load = load;
    this.random = random;
  }

  /** Returns its line of the report. */
  String run(FaultCase fault) throws Exception {
    int readingsBefore = load.acknowledged().size();
    int unansweredBefore = load.unansweredCalls();
    int refusedBefore = load.refusedUploads();
    HubProcess.SERVICES.forEach(
        service -> hub.pids(service).forEach(pid -> survivors.add(hub.process(pid))));
    load.flow();
    load.peekAsAbsentSubscribers();
    pauseAtRandom();

    Outage outage = fault.injection().inject(this);
    long ended = System.nanoTime();
    outage.close();
    load.flow();
    hub.awaitReady();
    load.settle();
    double recovery = (System.nanoTime() - ended) / 1e9;

    load.assertStoredExactlyOnce();
    load.assertViewsEqualTheirQueries();
    int notifications = load.assertNotificationsEqualTheOracles();
    assertThat(survivors)
        .as("Services that had to live through it")
        .allMatch(FaultInjector::isRunning);
    if (gatewayReachable) {
      assertThat(load.unansweredCalls()).as("Calls with no answer").isEqualTo(unansweredBefore);
    }
    afterwards.forEach(Runnable::run);
    return "%5d acknowledged %4d refused  recovered in %4.1f s  %7d notifications so far"
        .formatted(
            load.acknowledged().size() - readingsBefore,
            load.refusedUploads() - refusedBefore,
            recovery,
            notifications);
  }

  /** Injects the fault while a compaction is held in the middle of its commit. */
  Outage duringCompaction(FaultCase.Injection fault) throws Exception {
    try (var compaction = new StalledCompaction(hub, StalledCompaction.Stage.COMMITTING)) {
      load.await(compaction::isReached);
      afterwards.add(compaction::awaitFilesDeleted);
      return fault.inject(this);
    }
  }

  Outage killService(String service) {
    ProcessHandle process = hub.process(hub.pids(service).get(0));
    gatewayReachable = !service.equals("gateway");
    survivors.remove(process);
    FaultInjector.kill(List.of(process));
    afterwards.add(() -> hub.awaitForgotten(service, process.pid()));
    return () -> hub.revive(service, process.pid());
  }

  Outage killBroker() throws SQLException {
    Outage outage = testbed.killBroker();
    awaitRefusal();
    awaitUnready();
    return outage;
  }

  Outage killDatabase() throws IOException {
    Outage outage = testbed.killDatabase();
    awaitUnready();
    pauseAtRandom();
    return outage;
  }

  Outage killEverything() {
    gatewayReachable = false;
    survivors.clear();
    List<ProcessHandle> processes = hub.processes();
    // The script takes a moment to find the servers, so they go first.
    testbed.servers().ifPresent(servers -> servers.kill("postgres", "rabbitmq"));
    FaultInjector.kill(processes);
    hub.close();
    return () -> {
      testbed.startServers();
      hub.start();
    };
  }

  Outage cutClients() {
    gatewayReachable = false;
    int before = load.unansweredCalls();
    load.link().loseAnswers();
    load.await(() -> load.unansweredCalls() > before + 10);
    return cut(load.link());
  }

  /** Drops the confirms first, so that the services cannot tell what the broker has stored. */
  Outage cutBroker() {
    CuttableProxy link = testbed.brokerLink().orElseThrow().loseAnswers();
    awaitRefusal();
    return cut(link);
  }

  /** Ends all connections five times, so that some are caught in a transaction. */
  Outage cutDatabase() throws SQLException {
    String cut =
        """
        SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
        WHERE usename = current_user AND datname = current_database() AND pid <> pg_backend_pid()
        """;
    int ended = 0;
    try (Connection database = hub.database();
        var statement = database.createStatement()) {
      for (int time = 0; time < 5; time++) {
        FaultInjector.waitFor(Duration.ofMillis(random.nextInt(600)));
        var count = statement.executeQuery(cut);
        count.next();
        ended += count.getInt(1);
      }
    }
    assertThat(ended).isPositive();
    return () -> {};
  }

  Outage fillDisk() {
    assumeTrue(testbed.disk().isPresent(), "This machine does not let the test mount a tmpfs");
    FillableDisk disk = testbed.disk().orElseThrow();
    int before = load.refusedUploads();
    // Long enough for the launcher to try restarting an embedded server on the full disk.
    Instant soonest = Instant.now().plusSeconds(8);
    load.await(
        () -> {
          disk.fill(); // Again and again, since the servers free some.
          return load.refusedUploads() > before && Instant.now().isAfter(soonest);
        });
    return () -> {
      disk.free();
      // RabbitMQ's log writer crashes when the disk fills before the alarm can be raised.
      testbed.servers().ifPresent(servers -> servers.run("restart", "rabbitmq"));
    };
  }

  Outage raiseMemoryAlarm() {
    DebianServers servers = testbed.servers().orElseThrow();
    servers.run("rabbitmqctl", "set_vm_memory_high_watermark", 0);
    awaitRefusal();
    return () -> servers.run("rabbitmqctl", "set_vm_memory_high_watermark", 0.4);
  }

  /** The node stays down until the checks have passed without it. */
  Outage loseNode() {
    DebianServers servers = testbed.servers().orElseThrow();
    String queues = servers.run("rabbitmqctl", "list_queues", "-p", "tendril", "durable", "online");
    assertThat(queues.lines().filter(queue -> queue.startsWith("true")))
        .isNotEmpty()
        .allSatisfy(queue -> assertThat(queue).contains("tendril1@", "tendril2@", "tendril3@"));
    servers.kill("rabbitmq" + (1 + random.nextInt(testbed.pair().nodes)));
    afterwards.add(testbed::startServers);
    return () -> {};
  }

  Outage overload() {
    var flood = new UploadFlood(hub.admin(), "FaultFlood" + number);
    flood.send();
    return flood::assertStoredExactlyOnce;
  }

  private Outage cut(CuttableProxy link) {
    link.cut();
    pauseAtRandom();
    return link::heal;
  }

  private void awaitRefusal() {
    int before = load.refusedUploads();
    load.await(() -> load.refusedUploads() > before);
  }

  private void awaitUnready() {
    load.await(() -> hub.anonymous().get("/actuator/health/readiness").status() == 503);
  }

  /** So that faults begin and end at different points of the work. */
  private void pauseAtRandom() {
    FaultInjector.waitFor(Duration.ofMillis(random.nextInt(1_000)));
  }
}
