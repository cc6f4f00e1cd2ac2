package dev.tendril.agent.mesh;

import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentPeriodicScheduler.PeriodicTask;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.WallAndMonotonicClocks;
import dev.tendril.model.ApiCaller;
import java.net.URI;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Creates the agent's replica of the site's subscriptions, and syncs it with peers and the hub. */
public final class MeshReplicator implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(200);

  private final AgentReplica replica;
  private final MeshMembership peers;
  private final @Nullable PeriodicTask peerTask;

  public MeshReplicator(
      String agentId,
      AgentConfig config,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentHttpServer port,
      AgentHubClient hub) {
    MeshSettings settings = config.get("mesh", MeshSettings.class).orElse(MeshSettings.NONE);
    SqliteReplicaStore disk = new SqliteReplicaStore(store);
    replica =
        new AgentReplica(
            agentId, settings.replica(), disk, WallAndMonotonicClocks.SYSTEM, new SecureRandom());
    Supplier<String> site = () -> port.self().map(ApiCaller::site).orElse("");
    peers = new MeshMembership(agentId, replica, settings, URI.create(port.url()).getHost(), site);
    peerTask =
        settings.enabled() ? scheduler.every(Duration.ofSeconds(1), "mesh", peers::refresh) : null;
    AgentToHubReplicator uplink = new AgentToHubReplicator(agentId, hub, replica, scheduler);
    scheduler.every(
        TICK,
        "replica",
        () -> {
          replica.tick();
          uplink.check();
        });
    status.gauge("mesh.port", peers::port);
    status.gauge("mesh.members", () -> replica.reach().members().size());
    status.gauge("mesh.mediators", () -> replica.reach().chain().size());
    // The agent's rank, from 1, among the agents chosen to store every inbox; 0 if not chosen.
    status.gauge("mesh.place", () -> replica.reach().chain().indexOf(agentId) + 1);
    status.gauge("mesh.undelivered", disk::undelivered);
    status.gauge("mesh.unrecorded", replica::unrecorded);
    status.gauge("mesh.malformed", replica::malformed);
  }

  public AgentReplica replica() {
    return replica;
  }

  /** Whether the configuration names no peers, multicast group or mesh port. */
  public boolean standalone() {
    return peerTask == null;
  }

  /** Connects to the site's other agents with this TLS context, dropping any open connections. */
  public void join(SSLContext tls) {
    peers.trust(tls);
    if (peerTask != null) {
      peerTask.wakeUp();
    }
  }

  @Override
  public void close() {
    peers.close();
  }
}
