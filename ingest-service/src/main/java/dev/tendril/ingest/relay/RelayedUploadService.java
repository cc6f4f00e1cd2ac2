package dev.tendril.ingest.relay;

import dev.tendril.api.ApiException;
import dev.tendril.ingest.queueing.ShardPublisher;
import dev.tendril.ingest.sources.SourceCache;
import dev.tendril.ingest.uploads.UploadSplitter;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.OutboxRelayRequest;
import dev.tendril.platform.LeasedCache;
import dev.tendril.platform.clients.GatewayServiceClient;
import dev.tendril.platform.trust.ReceptionIdSigner;
import dev.tendril.readings.decoding.SourceWritePolicy;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queues each batch of readings from an agent's outbox as a separate upload, in order. */
@Component
final class RelayedUploadService {
  private record SourceAndKey(String source, @Nullable String key) {}

  private final LeasedCache<String, Map<String, ApiCaller>> keysOfSite;
  private final SourceCache cache;
  private final ShardPublisher publisher;
  private final ReceptionIdSigner ids;
  private final Clock clock;
  private final Counter accepted;

  RelayedUploadService(
      GatewayServiceClient gateway,
      SourceCache cache,
      ShardPublisher publisher,
      ReceptionIdSigner ids,
      Clock clock,
      MeterRegistry meters) {
    this.keysOfSite = new LeasedCache<>(site -> Optional.of(relayable(gateway.keysOfSite(site))));
    this.cache = cache;
    this.publisher = publisher;
    this.ids = ids;
    this.clock = clock;
    this.accepted = meters.counter("tendril.ingest.readings");
  }

  /** Completes once all accepted batches are durable. If it fails, the agent resends them all. */
  CompletableFuture<OutboxRelayRequest.Delivery> deliver(
      ApiCaller agent, List<OutboxBatch> batches) {
    try {
      return queue(agent, batches);
    } finally {
      publisher.flush();
    }
  }

  private CompletableFuture<OutboxRelayRequest.Delivery> queue(
      ApiCaller agent, List<OutboxBatch> batches) {
    List<OutboxRelayRequest.Outcome> outcomes = new ArrayList<>();
    List<CompletableFuture<Void>> confirms = new ArrayList<>();
    // After a refusal, refuse later batches of the same source and key too, to keep their order.
    Map<SourceAndKey, String> refusals = new HashMap<>();
    for (OutboxBatch batch : batches) {
      SourceAndKey origin = new SourceAndKey(batch.source(), batch.key());
      String reception = ids.issue(agent);
      try {
        if (!refusals.containsKey(origin)) {
          confirms.add(send(batch, sender(batch.key(), agent), reception));
        }
      } catch (ApiException refused) {
        refusals.put(origin, refused.getMessage());
      }
      String refusal = refusals.get(origin);
      outcomes.add(new OutboxRelayRequest.Outcome(refusal == null ? reception : null, refusal));
    }
    return CompletableFuture.allOf(confirms.toArray(CompletableFuture[]::new))
        .thenApply(all -> new OutboxRelayRequest.Delivery(outcomes));
  }

  /** The site's keys whose readings an agent may relay, by id: those of devices and agents. */
  private static Map<String, ApiCaller> relayable(List<ApiCaller> keysOfSite) {
    return keysOfSite.stream()
        .filter(key -> key.role() == KeyRole.DEVICE || key.role() == KeyRole.AGENT)
        .collect(Collectors.toMap(ApiCaller::id, key -> key));
  }

  /** Returns the key's holder with its current grants, or throws a 403. */
  private ApiCaller sender(@Nullable String key, ApiCaller agent) {
    if (key == null || key.equals(agent.id())) {
      return agent;
    }
    String site = agent.site();
    ApiCaller sender = site == null ? null : keysOfSite.get(site).orElseThrow().get(key);
    if (sender == null) {
      throw ApiException.forbidden(
          "Key '%s' has been revoked, or is not of this agent's site."
              .formatted(NameRules.excerpt(key)));
    }
    return sender;
  }

  private CompletableFuture<Void> send(OutboxBatch batch, ApiCaller sender, String reception) {
    ReadingSource source = SourceWritePolicy.writable(batch.source(), sender, cache::source);
    String own = SourceWritePolicy.ownSubject(sender);
    if (own != null && !batch.without(own::equals).readings().isEmpty()) {
      throw ApiException.forbidden("This key writes only as '%s'.".formatted(own));
    }
    UploadSplitter upload = new UploadSplitter(reception, source, false, clock, cache, publisher);
    new RelayedReadingValidator(
            source, cache.vocabulary(source.type()), own, sender.home(), clock, upload)
        .validate(batch);
    upload.end(null);
    return upload.confirmed().thenRun(() -> accepted.increment((double) upload.accepted()));
  }
}
