package dev.tendril.notification.mesh;

import dev.tendril.api.ApiException;
import dev.tendril.notification.subscriptions.AgentHeartbeatMonitor;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.clients.GatewayServiceClient;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.DeferredResult;

/** Refreshes sites' replicas at the hub, and answers agents' long polls when a replica changes. */
@Component
final class SiteReplicaLongPolls {
  private static final int MOST_WAITING = 1_000;

  /** A site's API keys are cached this long, so a new key takes effect within it. */
  private static final Duration KEYS_TTL = Duration.ofSeconds(2);

  @Schema(name = "MeshNews")
  record ReplicaEdition(
      @Schema(description = "Differs whenever the hub's replica does") String edition) {}

  private record CachedKeys(SiteApiKeys keys, long at) {}

  private final SiteReplicaRepository replicas;
  private final HubToSiteReplicator exports;
  private final GatewayServiceClient gateway;
  private final AgentHeartbeatMonitor heartbeats;
  private final Map<String, CachedKeys> known = new ConcurrentHashMap<>();

  /** By site, the open long polls, each with the replica version (edition) that it last saw. */
  private final Map<String, Map<DeferredResult<ReplicaEdition>, String>> waiting =
      new ConcurrentHashMap<>();

  SiteReplicaLongPolls(
      SiteReplicaRepository replicas,
      HubToSiteReplicator exports,
      GatewayServiceClient gateway,
      AgentHeartbeatMonitor heartbeats) {
    this.replicas = replicas;
    this.exports = exports;
    this.gateway = gateway;
    this.heartbeats = heartbeats;
  }

  SiteApiKeys keys(String site) {
    SiteApiKeys keys = SiteApiKeys.fetch(gateway, site);
    known.put(site, new CachedKeys(keys, System.nanoTime()));
    return keys;
  }

  /** Brings the site's replica up to date. */
  void refresh(String site) {
    CachedKeys recent = known.get(site);
    boolean fresh = recent != null && System.nanoTime() - recent.at() < KEYS_TTL.toNanos();
    if (exports.due(recent != null && fresh ? recent.keys() : keys(site))) {
      exports.run(keys(site));
    }
  }

  /** The result is set when the edition differs from {@code seen}, or at the timeout. */
  DeferredResult<ReplicaEdition> await(String site, String seen, Duration timeout) {
    replicas.open(site);
    ReplicaEdition now = new ReplicaEdition(replicas.edition(site));
    var result = new DeferredResult<ReplicaEdition>(Math.max(1, timeout.toMillis()), now);
    if (timeout.isZero() || !now.edition().equals(seen)) {
      result.setResult(now);
      return result;
    }
    var calls = waiting.computeIfAbsent(site, first -> new ConcurrentHashMap<>());
    if (calls.size() >= MOST_WAITING) {
      throw new ApiException(
          429, "At most %d agents of a site may wait here.".formatted(MOST_WAITING));
    }
    calls.put(result, seen);
    // The servlet timeout is checked once a second, too coarse for the agent's heartbeat.
    CompletableFuture.delayedExecutor(timeout.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> result.setResult(now));
    result.onCompletion(() -> calls.remove(result));
    return result;
  }

  /** Also refreshes sites with no polling agent, so new subscriptions learn of the outage. */
  @Scheduled(fixedDelay = 2_000)
  void refreshSilentSites() {
    Predicate<String> silent = site -> waiting.getOrDefault(site, Map.of()).isEmpty();
    List<String> sites = heartbeats.recentSites().stream().filter(silent).toList();
    FailureTolerantLoop.forEach(sites, this::refresh);
  }

  @Scheduled(fixedDelay = 200)
  void answerPolls() {
    FailureTolerantLoop.forEach(
        waiting.entrySet(), site -> answerPolls(site.getKey(), site.getValue()));
  }

  private void answerPolls(String site, Map<DeferredResult<ReplicaEdition>, String> calls) {
    if (!calls.isEmpty()) {
      refresh(site);
      ReplicaEdition now = new ReplicaEdition(replicas.edition(site));
      calls.forEach(
          (call, seen) -> {
            if (!seen.equals(now.edition())) {
              call.setResult(now);
            }
          });
    }
  }
}
