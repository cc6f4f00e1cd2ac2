package dev.tendril.agent.camera;

import com.sun.net.httpserver.HttpServer;
import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.outbox.ReadingOutbox;
import dev.tendril.agent.pipeline.PipelineStage;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.pipeline.SeenSensorTracker;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.agent.tasks.AgentTaskRunner;
import dev.tendril.dpl.pushdown.UploadedTask;
import dev.tendril.dpl.watching.UploadedTaskMode;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.TypeCatalog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The parts of an agent that cameras need, and an HTTP server that a test can use as a camera. */
final class CameraFixture implements AutoCloseable {
  final HttpServer server;
  final AgentDatabase store;
  final ReadingPipeline pipeline;
  final PurgedSubjectRegistry purges;
  final AgentTaskRunner tasks;

  /** What the tasks have written to the source "out". */
  final List<Reading> results = new CopyOnWriteArrayList<>();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Path folder;
  private final Clock clock = Clock.systemUTC();
  private final AgentStatusRegistry status = new AgentStatusRegistry();
  private final AgentPeriodicScheduler scheduler = new AgentPeriodicScheduler(status);
  private final SeenSensorTracker sensors = new SeenSensorTracker();
  private CameraFeedStarter cameras;

  CameraFixture(Path folder) throws IOException {
    this.folder = folder;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);

    server.start();
    scheduler.start();
    store = new AgentDatabase(folder.resolve("data"));
    purges = new PurgedSubjectRegistry(store);
    var definitions = new AgentSourceCatalog(store);
    var outbox = new ReadingOutbox(AgentConfig.empty(), store, status);
    pipeline = new ReadingPipeline(store, definitions, outbox, sensors, status);
    definitions.update(
        Stream.of("in", "out").map(name -> new ReadingSource(name, "T", null, 1, null, 0)).toList(),
        new TypeCatalog(List.of()));
    pipeline.add(
        PipelineStage.Position.WATCHDOGS,
        (source, parcel) -> {
          if (source.name().equals("out")) {
            results.addAll(parcel.readings());
          }
          return parcel;
        });
    tasks = new AgentTaskRunner(clock, status, store, definitions, pipeline);
  }

  static ConditionFactory eventually() {
    return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(20));
  }

  String host() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  /** Puts these tasks in force, from "in" into "out", as t0, t1... */
  CameraFixture install(String... queries) {
    Map<String, String> orders = new UploadedTaskMode.Continuous("in", "out").texts();
    tasks.install(
        IntStream.range(0, queries.length)
            .mapToObj(i -> new UploadedTask("t" + i, 1, orders, queries[i], Map.of(), Map.of()))
            .toList());
    return this;
  }

  /** Starts the camera "c" of the source "in", with these further settings. */
  CameraFrameProcessor camera(String settings) {
    AgentConfig config =
        AgentConfig.parse("cameras: [{id: c, source: in, %s}]".formatted(settings), folder);
    cameras =
        new CameraFeedStarter(config, clock, status, scheduler, store, sensors, purges, tasks);
    return cameras.all().get(0);
  }

  long figure(String name) {
    return status.counter(name).sum();
  }

  String fault(String what) {
    return status.faults().get(what);
  }

  List<Object> values(String item) {
    return results.stream().map(each -> each.values().get(item)).toList();
  }

  @Override
  public void close() {
    server.stop(0);
    scheduler.close();
    if (cameras != null) {
      cameras.close();
    }
    store.close();
    threads.shutdownNow();
  }
}
