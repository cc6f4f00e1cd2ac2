package dev.tendril.agent.outbox;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.HubUnreachableException;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.api.ApiException;
import dev.tendril.model.Sha256;
import dev.tendril.model.events.OutboxBatch;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the outcome (reception) of each upload to this agent. An upload is relayed in batches,
 * each with its own reception at the hub; this sums those, plus the readings dropped here.
 */
public final class AgentReceptionTracker {
  private static final Duration KEPT = Duration.ofHours(24);
  private static final int MOST_KEPT = 100_000;
  private static final int MOST_ERRORS = 100;
  private static final Duration POLL = Duration.ofMillis(50);

  private record BatchRow(
      String owner, int dropped, boolean waiting, @Nullable String hub, @Nullable String failure) {}

  private record LineError(long line, String message) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record Reception(
      String id,
      String state,
      long received,
      long stored,
      long duplicates,
      long dropped,
      long rejected,
      List<LineError> errors,
      @Nullable String reason) {

    Reception plus(Reception part) {
      return new Reception(
          id,
          state.equals("pending") || part.state.equals("done") ? state : part.state,
          received + part.received,
          stored + part.stored,
          duplicates + part.duplicates,
          dropped + part.dropped,
          rejected + part.rejected,
          Stream.concat(errors.stream(), part.errors.stream()).limit(MOST_ERRORS).toList(),
          reason == null ? part.reason : reason);
    }

    static Reception of(String id, String state, int dropped, @Nullable String reason) {
      return new Reception(id, state, dropped, 0, 0, dropped, 0, List.of(), reason);
    }
  }

  private final Clock clock;
  private final AgentDatabase store;
  private final AgentHubClient hub;
  private final Function<OutboxBatch, ReadingOutbox.AcceptResult> pipeline;

  public AgentReceptionTracker(
      Clock clock,
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentHttpServer port,
      AgentHubClient hub,
      Function<OutboxBatch, ReadingOutbox.AcceptResult> pipeline) {
    this.clock = clock;
    this.store = store;
    this.hub = hub;
    this.pipeline = pipeline;
    // `parcel` is a batch's outbox number until it is sent; `hub` is then the hub's reception id.
    store.migrate(
        "receptions",
        """
            CREATE TABLE receptions (
              serial INTEGER PRIMARY KEY,
              id TEXT NOT NULL,
              owner TEXT NOT NULL,
              made INTEGER NOT NULL,
              dropped INTEGER NOT NULL,
              parcel INTEGER,
              hub TEXT,
              failure TEXT
            );
            CREATE INDEX receptions_id ON receptions (id);
            CREATE INDEX receptions_parcel ON receptions (parcel) WHERE parcel IS NOT NULL;
            """);
    port.route("GET", "/v1/receptions/{id}?wait", this::get);
    scheduler.every(Duration.ofMinutes(1), "receptions", this::prune);
  }

  /** A new reception id. Ids rise with time, so that inserts go to the end of the index. */
  public String issue() {
    return HexFormat.of().toHexDigits(clock.millis(), 12)
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  /** Stores a batch of an upload, and counts the records {@code dropped} since the last one. */
  public void accept(String id, AgentHttpExchange call, OutboxBatch batch, int dropped) {
    String owner = owner(call);
    store.run(
        sql -> {
          ReadingOutbox.AcceptResult accepted = pipeline.apply(batch);
          int allDropped = dropped + accepted.dropped();
          String insert = "INSERT INTO receptions VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL)";
          sql.update(insert, id, owner, clock.millis(), allDropped, accepted.number());
        });
  }

  /** Records that the upload failed after some of its batches were stored. */
  public void failed(String id, String reason) {
    store.update("UPDATE receptions SET failure = ? WHERE id = ?", reason, id);
  }

  void delivered(long batch, String atHub) {
    store.update("UPDATE receptions SET parcel = NULL, hub = ? WHERE parcel = ?", atHub, batch);
  }

  /** Counts readings removed from a queued batch. {@code all} means that the batch is gone. */
  void dropped(long batch, int readings, boolean all) {
    String update = "UPDATE receptions SET dropped = dropped + ?, parcel = ? WHERE parcel = ?";
    store.update(update, readings, all ? null : batch, batch);
  }

  private void get(AgentHttpExchange call) throws IOException, InterruptedException {
    String id = call.path("id");
    long deadline = System.nanoTime() + call.maxWait().toNanos();
    List<BatchRow> shares = shares(id);
    if (shares.isEmpty() || !(call.own() || shares.get(0).owner().equals(owner(call)))) {
      throw ApiException.missing("reception", id);
    }
    while (shares.stream().anyMatch(BatchRow::waiting) && deadline - System.nanoTime() > 0) {
      Thread.sleep(POLL.toMillis());
      shares = shares(id);
    }
    Reception sum = Reception.of(id, "done", 0, null);
    boolean reachable = true;
    for (BatchRow share : shares) {
      String state = share.waiting() ? "pending" : share.failure() == null ? "done" : "failed";
      sum = sum.plus(Reception.of(id, state, share.dropped(), share.failure()));
      if (share.hub() != null) {
        Reception part = reachable ? atHub(share.hub(), deadline) : null;
        reachable = part != null;
        sum = sum.plus(part == null ? Reception.of(id, "pending", 0, null) : part);
      }
    }
    call.answer(200, sum);
  }

  /** Fetches the hub's reception; null if the hub is unreachable until the deadline. */
  private @Nullable Reception atHub(String id, long deadline) throws InterruptedException {
    while (true) {
      Duration left = Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
      try {
        var request = hub.call("GET", "/v1/receptions/%s?wait=%sms", id, left.toMillis());
        return request.within(left.plusSeconds(10)).send().as(Reception.class);
      } catch (HubUnreachableException e) {
        if (deadline - System.nanoTime() <= 0) {
          return null;
        }
        Thread.sleep(10 * POLL.toMillis());
      }
    }
  }

  private List<BatchRow> shares(String id) {
    return store.list(
        "SELECT owner, dropped, parcel IS NOT NULL, hub, failure FROM receptions WHERE id = ? ORDER BY serial",
        row ->
            new BatchRow(
                row.getString(1),
                row.getInt(2),
                row.getBoolean(3),
                row.getString(4),
                row.getString(5)),
        id);
  }

  /**
   * Deletes old receptions, each with all of its rows, unless a batch of theirs is still queued.
   */
  private void prune() {
    store.update(
        """
                    DELETE FROM receptions WHERE id IN (
                      SELECT id FROM receptions
                      WHERE made < ? OR serial <= (SELECT max(serial) FROM receptions) - ?
                      GROUP BY id
                      HAVING NOT EXISTS (
                        SELECT 1 FROM receptions other WHERE other.id = receptions.id AND other.parcel IS NOT NULL))
                    """,
        clock.millis() - KEPT.toMillis(),
        MOST_KEPT);
  }

  /** Hashes the caller's identity, so that no name is left here when its data is deleted. */
  private static String owner(AgentHttpExchange call) {
    return call.own() ? "" : Sha256.hex(call.caller().owner()).substring(0, 24);
  }
}
