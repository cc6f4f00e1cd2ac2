package dev.tendril.ingest.uploads;

import dev.tendril.ingest.queueing.ShardPublisher;
import dev.tendril.ingest.sources.SourceCache;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.columns.ReadingColumnsBuilder;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.UploadCompletion;
import dev.tendril.platform.FutureAwaiter;
import dev.tendril.platform.OutageException;
import dev.tendril.readings.decoding.ReadingValidator;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Splits one upload's readings into parts and publishes them. Decoding runs at most one part ahead
 * of the broker's confirm, which gives backpressure and bounds memory to two parts.
 */
public final class UploadSplitter implements ReadingValidator.Sink {
  private record SentPart(int readings, CompletableFuture<Void> confirm, boolean shardRemoved) {}

  private final String reception;
  private final ReadingSource source;
  private final boolean openEnded;
  private final Clock clock;
  private final SourceCache cache;
  private final ShardPublisher publisher;
  private final List<SentPart> unconfirmed = new ArrayList<>();
  private ReadingColumnsBuilder readings = ReadingColumns.builder();
  private List<Rejected> rejected = new ArrayList<>();
  private int dropped;
  private int rejectedBytes;
  private int parts;
  private int confirmedParts;
  private long accepted;
  private boolean filtered;
  private @Nullable List<String> warnings;

  public UploadSplitter(
      String reception,
      ReadingSource source,
      boolean openEnded,
      Clock clock,
      SourceCache cache,
      ShardPublisher publisher) {
    this.reception = reception;
    this.source = source;
    this.openEnded = openEnded;
    this.clock = clock;
    this.cache = cache;
    this.publisher = publisher;
  }

  @Override
  public void accept(Reading reading) {
    sendIfFull();
    readings.add(reading);
  }

  @Override
  public void reject(Rejected reading) {
    sendIfFull();
    rejected.add(reading);
    rejectedBytes += reading.message().length() + reading.raw().length();
  }

  @Override
  public void drop() {
    dropped++;
  }

  /** Sets whether the next readings are already filtered. A change starts a new part. */
  @Override
  public void filtered(boolean already) {
    if (already != filtered && readings.size() > 0) {
      send(false, null);
    }
    filtered = already;
  }

  /** Sends what is buffered when a live stream pauses. Other uploads wait until a part is full. */
  @Override
  public void senderIdle() {
    if (openEnded && readings.size() + rejected.size() > 0) {
      send(false, null);
    }
  }

  /** Sets the warnings to send with the last part. */
  void warn(List<String> all) {
    warnings = all.isEmpty() ? null : all;
  }

  /** Queues the last part. The caller must then flush the publisher. */
  public void end(@Nullable Execution execution) {
    send(true, execution);
  }

  /**
   * Ends a failed upload, and waits for the confirms of the parts that were sent.
   *
   * @param keepRest whether to send the readings buffered since the last part
   * @param evenFirst whether to send them even if no part has been sent yet
   */
  void abort(boolean keepRest, boolean evenFirst) {
    try {
      if (keepRest && (parts > 0 || evenFirst)) {
        send(false, null);
      }
      publisher.flush();
      awaitConfirms();
    } catch (RuntimeException alsoFailed) {
      // Ignored: the caller reports the first failure, and unconfirmed parts are not counted.
    }
  }

  /** The number of readings that the broker has confirmed, including dropped and rejected ones. */
  public long accepted() {
    return accepted;
  }

  /** Builds the report that tells the client that this aborted upload has failed. */
  ReceptionReport failure(String reason) {
    UploadCompletion closing = new UploadCompletion(confirmedParts + 1, reason, null);
    return new ReceptionReport.Outcome(reception, parts, 0, 0, 0, 0, List.of(), closing);
  }

  private void sendIfFull() {
    if (readings.size() + rejected.size() >= ShardPublisher.PART_READINGS
        || readings.footprint() + rejectedBytes >= ShardPublisher.PART_BYTES) {
      send(false, null);
    }
  }

  private void send(boolean last, @Nullable Execution execution) {
    awaitConfirms();
    // Look the source up for each part: its shards (queues) or filter may change during an upload.
    ReadingSource now = cache.awaitUnpaused(source.name());
    Map<Shard, ReadingColumns> shares = groupByShard(readings.build(), now);
    // Read the clock for each part, since later stages cap a reading's time at this arrival time.
    Instant received = clock.instant();
    int total = parts + shares.size();
    int algorithm = filtered ? 0 : now.algorithm();
    for (Map.Entry<Shard, ReadingColumns> share : shares.entrySet()) {
      int index = parts++;
      UploadCompletion closing =
          last && parts == total ? new UploadCompletion(total, null, execution, warnings) : null;
      Batch.Part part =
          new Batch.Part(
              reception, index, received, algorithm, share.getValue(), dropped, rejected, closing);
      int bytes = (int) part.readings().footprint() + rejectedBytes;
      CompletableFuture<Void> confirm = publisher.queue(share.getKey(), source.type(), part, bytes);
      // If this thread stalled while the source's shards changed, the shard may have no consumer
      // any more. A change that starts after this check waits until the part is stored.
      boolean shardRemoved = !cache.has(share.getKey());
      unconfirmed.add(
          new SentPart(part.readings().size() + dropped + rejected.size(), confirm, shardRemoved));
      rejected = new ArrayList<>();
      rejectedBytes = 0;
      dropped = 0;
    }
    readings = ReadingColumns.builder();
    if (!last) {
      publisher.flush();
    }
  }

  /** Groups the readings by shard. Never empty: rejections and the end marker need a part too. */
  private static Map<Shard, ReadingColumns> groupByShard(ReadingColumns all, ReadingSource now) {
    if (now.shards() == 1 || all.isEmpty()) {
      return Map.of(new Shard(now.name(), 0), all);
    }
    Map<Shard, BitSet> rows = new LinkedHashMap<>();
    for (int row = 0; row < all.size(); row++) {
      rows.computeIfAbsent(now.shardOf(all.subject(row)), first -> new BitSet()).set(row);
    }
    Map<Shard, ReadingColumns> shares = new LinkedHashMap<>();
    rows.forEach((shard, own) -> shares.put(shard, all.select(own)));
    return shares;
  }

  /** Completes when the broker has confirmed every part, and fails once it cannot any more. */
  public CompletableFuture<Void> confirmed() {
    var confirms = unconfirmed.stream().map(SentPart::confirm).toArray(CompletableFuture[]::new);
    return CompletableFuture.allOf(confirms)
        .exceptionally(failure -> null)
        .thenRun(this::awaitConfirms);
  }

  private void awaitConfirms() {
    RuntimeException failure = null;
    for (SentPart sent : unconfirmed) {
      try {
        FutureAwaiter.await(sent.confirm());
        if (sent.shardRemoved()) {
          throw new OutageException("The source was changed during the upload.");
        }
        confirmedParts++;
        accepted += sent.readings();
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    unconfirmed.clear();
    if (failure != null) {
      throw failure;
    }
  }
}
