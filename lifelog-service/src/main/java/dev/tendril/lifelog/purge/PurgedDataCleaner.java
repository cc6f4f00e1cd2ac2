package dev.tendril.lifelog.purge;

import static dev.tendril.model.HubComponent.LIFELOG;
import static dev.tendril.model.HubComponent.NOTIFICATION;
import static dev.tendril.model.HubComponent.QUERY;
import static dev.tendril.model.HubComponent.VIEW;

import dev.tendril.history.storage.SegmentCache;
import dev.tendril.lifelog.compaction.LifelogCompactor;
import dev.tendril.lifelog.intake.DeferredReadingRepository;
import dev.tendril.lifelog.journal.ChangeLogPruner;
import dev.tendril.model.HubComponent;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.broker.DeadLetterRepository;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.service.annotation.DeleteExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Removes a deleted subject's data. It is already hidden, so this need not block writers. */
@Component
final class PurgedDataCleaner {
  /** The services that cache segments, the Parquet files of readings. */
  private static final List<HubComponent> READERS = List.of(LIFELOG, VIEW, QUERY, NOTIFICATION);

  interface SegmentCacheClient {
    @DeleteExchange("http://{service}/internal/deleted-segments")
    void evictDeleted(
        @PathVariable HubComponent service, @RequestAttribute InstanceHeartbeat instance);
  }

  private final LifelogCompactor compactor;
  private final ChangeLogPruner log;
  private final DeadLetterRepository deadLetters;
  private final DeferredReadingRepository deferred;
  private final SegmentCache ownCache;
  private final ServiceInstanceRegistry instances;
  private final SegmentCacheClient caches;

  PurgedDataCleaner(
      LifelogCompactor compactor,
      ChangeLogPruner log,
      DeadLetterRepository deadLetters,
      DeferredReadingRepository deferred,
      SegmentCache ownCache,
      ServiceInstanceRegistry instances,
      HttpServiceProxyFactory clients) {
    this.compactor = compactor;
    this.log = log;
    this.deadLetters = deadLetters;
    this.deferred = deferred;
    this.ownCache = ownCache;
    this.instances = instances;
    caches = clients.createClient(SegmentCacheClient.class);
  }

  /** Returns false if it must be called again, since a consumer of the change log is behind. */
  boolean remove(Purge purge) {
    compactor.removePurged(purge.subject(), purge.number());
    if (!log.pruneThrough(purge.number())) {
      return false;
    }
    deferred.scrub(purge.subject());
    deadLetters.scrub(Batch.class, batch -> Optional.of(batch.without(purge.subject())));
    // The stored files go first, so that no reader can fetch one into its cache again.
    compactor.deleteRetiredFiles();
    // A new instance may not have heard its own heartbeat yet.
    ownCache.evictDeleted();
    for (HubComponent service : READERS) {
      instances.live(service).forEach(instance -> caches.evictDeleted(service, instance));
    }
    return true;
  }
}
