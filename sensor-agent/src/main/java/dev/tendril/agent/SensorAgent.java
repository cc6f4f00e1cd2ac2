package dev.tendril.agent;

import dev.tendril.agent.alerts.WatchdogCoordinator;
import dev.tendril.agent.camera.CameraFeedStarter;
import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.framesearch.ArchiveSearchResponder;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.inputs.AgentUploadRoutes;
import dev.tendril.agent.inputs.SensorInputRunner;
import dev.tendril.agent.mesh.MeshReplicator;
import dev.tendril.agent.outbox.AgentReceptionTracker;
import dev.tendril.agent.outbox.OutboxPurger;
import dev.tendril.agent.outbox.OutboxRelay;
import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.outbox.ReadingOutbox;
import dev.tendril.agent.page.WorkerPageRoutes;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.pipeline.SeenSensorTracker;
import dev.tendril.agent.pushdown.HubTaskStreamClient;
import dev.tendril.agent.pushdown.PushdownFilterStage;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.site.CertificateRenewer;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.agent.tasks.AgentTaskRunner;
import dev.tendril.agent.topology.AgentStatusRoutes;
import dev.tendril.agent.topology.HeartbeatReporter;
import dev.tendril.agent.topology.SensorMlRegistrar;
import dev.tendril.model.BadInputException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;

/** A running edge agent. Several can run in one JVM, each with its own data folder. */
public final class SensorAgent implements AutoCloseable {
  final AgentStatusRegistry status = new AgentStatusRegistry();
  final AgentDatabase store;
  final AgentSourceCatalog definitions;
  final ReadingOutbox outbox;
  final ReadingPipeline pipeline;
  private final AgentHttpServer port;
  private final SeenSensorTracker sensors = new SeenSensorTracker();
  private final AgentPeriodicScheduler scheduler = new AgentPeriodicScheduler(status);

  /** The parts to close, in reverse order of opening. */
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /**
   * Returns once the port takes calls, whether or not the hub is in reach.
   *
   * @throws BadInputException for a fault in the configuration
   */
  public SensorAgent(AgentConfig config) {
    String key = key(config);
    AgentHubClient hub = new AgentHubClient(hubAddress(config), key, status);
    try {
      Path data = config.path(config.get("data", String.class).orElse("~/.tendril-agent"));
      store = closeLater(new AgentDatabase(data));
      port = closeLater(new AgentHttpServer(config, key));
      definitions = new AgentSourceCatalog(store);
      outbox = new ReadingOutbox(config, store, status);
      pipeline = new ReadingPipeline(store, definitions, outbox, sensors, status);
      addFeatures(config, hub, Clock.systemUTC());
      config.requireAllRead();
      port.start();
      closeLater(scheduler).start();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The base URL of the agent's HTTP port. */
  public String url() {
    return port.url();
  }

  @Override
  public synchronized void close() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        System.getLogger("agent").log(Level.ERROR, "A feature failed to stop", e);
      }
    }
  }

  /**
   * Each constructor reads its settings, migrates its tables, and adds its routes, pipeline stages
   * and periodic tasks. None may wait for the network.
   */
  private void addFeatures(AgentConfig config, AgentHubClient hub, Clock clock) {
    String id = id();
    var purges = new PurgedSubjectRegistry(store);
    new AgentStatusRoutes(id, hub, status).addTo(port);
    WorkerPageRoutes.addTo(port);

    var receptions =
        new AgentReceptionTracker(clock, scheduler, store, port, hub, pipeline::accept);
    var purger = new OutboxPurger(scheduler, store, definitions, outbox, purges, receptions);
    new OutboxRelay(status, scheduler, store, port, hub, outbox, receptions, purger);
    new AgentUploadRoutes(clock, port, definitions, pipeline, receptions);

    var site = new SiteCharterCache(scheduler, store, port, hub, definitions);
    var mesh = closeLater(new MeshReplicator(id, config, status, scheduler, store, port, hub));
    new CertificateRenewer(id, scheduler, store, port, hub, site, mesh::join);
    closeLater(
        new SensorInputRunner(
            id, config, clock, status, scheduler, store, port, definitions, pipeline));
    new SensorMlRegistrar(id, config, status, scheduler, hub);
    closeLater(
        new HeartbeatReporter(
            id, config, status, scheduler, port, hub, definitions, sensors, purges));
    new WatchdogCoordinator(
        id, clock, status, scheduler, store, port, hub, pipeline, purges, site, mesh);

    var pushdown =
        new PushdownFilterStage(clock, status, store, definitions, pipeline, outbox, purges);
    var taskStream = closeLater(new HubTaskStreamClient(id, status, scheduler, hub, pushdown));
    var tasks = new AgentTaskRunner(clock, status, store, definitions, pipeline);
    var cameras =
        closeLater(
            new CameraFeedStarter(config, clock, status, scheduler, store, sensors, purges, tasks));
    var searches = new ArchiveSearchResponder(clock, status, scheduler, hub, cameras.all());
    taskStream.onUploads(tasks::install);
    taskStream.onUploads(searches::onUploads);
  }

  private <T extends AutoCloseable> T closeLater(T part) {
    opened.push(part);
    return part;
  }

  /** Generated at the first start and stored, since agents may share a key. */
  private String id() {
    if (store.note("id").isEmpty()) {
      store.note("id", UUID.randomUUID().toString().substring(24));
    }
    return store.note("id").orElseThrow();
  }

  private static String key(AgentConfig config) {
    String key = config.get("key", String.class).orElse(System.getenv(AgentConfig.KEY_VARIABLE));
    if (key == null) {
      throw new BadInputException(
          "Give the agent's key with --key, as 'key' in the configuration, or in TENDRIL_KEY.");
    }
    return key.strip();
  }

  private static String hubAddress(AgentConfig config) {
    String missing = "Give the hub's address with --hub, or as 'hub' in the configuration.";
    return config.get("hub", String.class).orElseThrow(() -> new BadInputException(missing));
  }
}
