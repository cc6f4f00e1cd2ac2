package dev.tendril.lifelog.purge;

import static dev.tendril.model.HubComponent.LIFELOG;
import static dev.tendril.model.HubComponent.NOTIFICATION;
import static dev.tendril.model.HubComponent.QUERY;
import static dev.tendril.model.HubComponent.VIEW;

import dev.tendril.history.storage.SegmentCache;
import dev.tendril.lifelog.compaction.LifelogCompactor;
import dev.tendril.lifelog.intake.DeferredReadingRepository;
import dev.tendril.lifelog.journal.ChangeLogPruner;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.journal.PurgeTombstone;
import dev.tendril.model.HubComponent;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Purge;
import dev.tendril.platform.broker.DeadLetterRepository;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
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

  private final LifelogWriter lifelog;
  private final LifelogCompactor compactor;
  private final ChangeLogPruner log;
  private final DeadLetterRepository deadLetters;
  private final DeferredReadingRepository deferred;
  private final SegmentCache ownCache;
  private final ServiceInstanceRegistry instances;
  private final SegmentCacheClient caches;

  PurgedDataCleaner(
      LifelogWriter lifelog,
      LifelogCompactor compactor,
      ChangeLogPruner log,
      DeadLetterRepository deadLetters,
      DeferredReadingRepository deferred,
      SegmentCache ownCache,
      ServiceInstanceRegistry instances,
      HttpServiceProxyFactory clients) {
    this.lifelog = lifelog;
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
    scrubWaiting(purge.subject());
    // The stored files go first, so that no reader can fetch one into its cache again.
    compactor.deleteRetiredFiles();
    // A new instance may not have heard its own heartbeat yet.
    ownCache.evictDeleted();
    for (HubComponent service : READERS) {
      instances.live(service).forEach(instance -> caches.evictDeleted(service, instance));
    }
    return true;
  }

  /** Readings sent since the purge belong to a new subject of that name, so they stay. */
  private void scrubWaiting(SubjectId subject) {
    PurgeTombstone tombstone =
        Objects.requireNonNull(
            lifelog.write(tx -> tx.tombstones().of(Set.of(subject))).get(subject));
    UnaryOperator<Batch> withoutPurged = batch -> batch.without(subject, tombstone::blocks);
    deferred.scrub(withoutPurged);
    deadLetters.scrub(Batch.class, batch -> Optional.of(withoutPurged.apply(batch)));
  }
}
