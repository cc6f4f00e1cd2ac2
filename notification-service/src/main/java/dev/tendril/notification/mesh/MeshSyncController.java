package dev.tendril.notification.mesh;

import dev.tendril.api.ApiException;
import dev.tendril.dens.merge.HashTreeComparison;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.BranchHashes;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.Verdict;
import dev.tendril.notification.subscriptions.AgentHeartbeatMonitor;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.subscriptions.InboxWaitLimits;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@RestController
@RequestMapping("/v1/mesh")
@Tag(name = "Agents")
@AllowRoles(KeyRole.AGENT)
final class MeshSyncController {
  @Schema(name = "MeshVerdictsRequest")
  record VerdictsRequest(@Nullable List<UUID> subscriptions) {}

  @Schema(name = "MeshVerdicts")
  record VerdictsResponse(
      @Schema(description = "By subscription, for those of the site")
          Map<UUID, Verdict> verdicts) {}

  private final SiteReplicaRepository replicas;
  private final SiteReplicaLongPolls notifier;
  private final SiteToHubReplicator imports;
  private final AgentHeartbeatMonitor heartbeats;
  private final SubscriptionStatusReader verdicts;
  private final Counter malformed;

  MeshSyncController(
      SiteReplicaRepository replicas,
      SiteReplicaLongPolls notifier,
      SiteToHubReplicator imports,
      AgentHeartbeatMonitor heartbeats,
      SubscriptionStatusReader verdicts,
      MeterRegistry meters) {
    this.replicas = replicas;
    this.notifier = notifier;
    this.imports = imports;
    this.heartbeats = heartbeats;
    this.verdicts = verdicts;
    malformed = meters.counter("tendril.mesh.malformed");
  }

  @PostMapping("/merges")
  @Operation(
      summary = "Take one step of a merge of subscriptions and inboxes with an agent",
      description = "Body and answer are messages of the field protocol. 204 ends the round.")
  ResponseEntity<byte[]> mergeWithAgent(ApiCaller caller, HttpServletRequest request)
      throws IOException {
    String site = siteOf(caller);
    MergeStep step = read(request);
    if (step instanceof BranchHashes) {
      notifier.refresh(site);
    } else if (step instanceof MissingEntries difference && !difference.entries().isEmpty()) {
      imports.run(notifier.keys(site), difference.entries());
    }
    var answer = HashTreeComparison.answer(replicas.read(site), ReplicaDigest.ALL, step);
    return answer.isEmpty()
        ? ResponseEntity.noContent().build()
        : ResponseEntity.ok()
            .contentType(MediaType.APPLICATION_OCTET_STREAM)
            .body(answer.get().bytes());
  }

  @GetMapping("/news")
  @Operation(summary = "Wait until the hub has something to merge with the caller's site")
  DeferredResult<SiteReplicaLongPolls.ReplicaEdition> awaitMeshNews(
      ApiCaller caller,
      @Parameter(description = "The agent's id") @RequestParam(defaultValue = "") String agent,
      @Parameter(description = "The last edition seen") @RequestParam(defaultValue = "")
          String after,
      @Parameter(example = "25s") @RequestParam(defaultValue = "0s") String wait,
      @Parameter(description = "Whether its last merge failed, so that it is as good as unheard")
          @RequestParam(defaultValue = "false")
          boolean failing) {
    String site = siteOf(caller);
    Duration timeout = InboxWaitLimits.parseWait(wait);
    if (!failing) {
      heartbeats.heard(site, NameRules.label("An agent's id", agent));
    }
    return notifier.await(
        site, after, Collections.min(List.of(timeout, heartbeats.hold(site, agent))));
  }

  /** Returns subscriptions' safety states from the hub, which also sees other sites' subjects. */
  @PostMapping("/verdicts")
  @Operation(summary = "Get the hub's verdicts of some subscriptions of the caller's site")
  VerdictsResponse getMeshVerdicts(ApiCaller caller, @RequestBody VerdictsRequest request) {
    String site = siteOf(caller);
    if (request.subscriptions() == null) {
      throw new BadInputException("'subscriptions' is missing. It is required.");
    }
    return new VerdictsResponse(verdicts.watched(site, request.subscriptions()));
  }

  private MergeStep read(HttpServletRequest request) throws IOException {
    try {
      byte[] body = request.getInputStream().readNBytes(MeshMessage.MOST_BYTES + 1);
      if (MeshMessage.read(body) instanceof MergeStep step) {
        return step;
      }
      throw new BadInputException("That message is not a step of a merge.");
    } catch (BadInputException e) {
      malformed.increment();
      throw e;
    }
  }

  /** The calling agent's site. An admin key is refused: it would be taken for a new site. */
  private static String siteOf(ApiCaller caller) {
    if (caller.role() != KeyRole.AGENT) {
      throw ApiException.forbidden("Only an agent's key may speak for a site.");
    }
    return caller.home();
  }
}
