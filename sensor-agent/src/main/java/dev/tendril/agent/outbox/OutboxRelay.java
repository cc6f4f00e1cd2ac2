package dev.tendril.agent.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.outbox.ReadingOutbox.BatchHeader;
import dev.tendril.agent.outbox.ReadingOutbox.SourceAndKey;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.runtime.HubUnreachableException;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.api.ApiException;
import dev.tendril.model.events.OutboxRelayRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/**
 * Sends the outbox to the hub, oldest first, one request at a time. A batch of readings is removed
 * only once the hub confirms it; if that response is lost, the hub gets duplicates.
 *
 * <p>A lane is the batches of one source and key. A refused lane waits while the others go on.
 */
public final class OutboxRelay {
  private static final int MOST_BYTES = 512_000;
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY_DELAY = Duration.ofMinutes(1);

  private final AgentStatusRegistry status;
  private final AgentDatabase store;
  private final AgentHubClient hub;
  private final ReadingOutbox outbox;

  private final AgentReceptionTracker receptions;
  private final OutboxPurger purger;
  private final LongAdder delivered;

  /** The outbox number of each refused lane's first batch. */
  private final Map<SourceAndKey, Long> refused = new ConcurrentHashMap<>();

  /** Every batch up to this outbox number has been sent, or belongs to a refused lane. */
  private long cursor;

  /** Bytes per request. Halved after a failure, for a slow link or to isolate a bad batch. */
  private int budget = MOST_BYTES;

  private long nextCall = System.nanoTime();
  private long nextRetry = System.nanoTime();
  private long retryDelay = PAUSE.toNanos();

  public OutboxRelay(
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentHttpServer port,
      AgentHubClient hub,
      ReadingOutbox outbox,
      AgentReceptionTracker receptions,
      OutboxPurger purger) {
    this.status = status;
    this.store = store;
    this.hub = hub;
    this.outbox = outbox;

    this.receptions = receptions;
    this.purger = purger;
    purger.treatAsRevoked(refused::containsKey);
    delivered = status.counter("outbox.delivered");
    outbox.onAdded(scheduler.every(PAUSE, "relay", this::drain)::wakeUp);
    port.route("DELETE", "/v1/outbox/refused", this::discardRefused);
  }

  private void drain() {
    if (System.nanoTime() - nextCall < 0) {
      throw new HubUnreachableException("It is too soon to try again.");
    }
    try {
      do {
        retryRefused();
      } while (sendNext());
    } catch (RuntimeException | Error e) {
      budget /= 2;
      nextCall = System.nanoTime() + PAUSE.toNanos() / 2;
      throw e;
    }
  }

  private boolean sendNext() {
    List<BatchHeader> listed =
        outbox.isEmpty() ? List.of() : outbox.after(cursor, OutboxRelayRequest.MOST_BATCHES);
    List<BatchHeader> chosen = new ArrayList<>();
    long reached = cursor;
    int bytes = 0;
    for (BatchHeader entry : listed) {
      if (!refused.containsKey(entry.lane())) {
        bytes += entry.bytes();
        if (bytes > budget && !chosen.isEmpty()) {
          break;
        }
        chosen.add(entry);
      }
      reached = entry.number();
    }
    send(chosen);
    cursor = reached;
    return !listed.isEmpty();
  }

  /** Resends each refused lane's first batch, with exponential backoff. */
  private void retryRefused() {
    if (refused.isEmpty() || System.nanoTime() - nextRetry < 0) {
      return;
    }
    for (Map.Entry<SourceAndKey, Long> stalled : List.copyOf(refused.entrySet())) {
      List<BatchHeader> first = outbox.ofLane(stalled.getKey(), stalled.getValue(), 1);
      if (!send(first)) {
        refused.remove(stalled.getKey());
        status.clearFault(name(stalled.getKey()));
        cursor = Math.min(cursor, stalled.getValue() - 1);
      }
    }
    retryDelay = Math.min(2 * retryDelay, LONGEST_RETRY_DELAY.toNanos());
    nextRetry = System.nanoTime() + retryDelay;
  }

  /** Sends the batches in one request, and returns whether the hub refused any. */
  private boolean send(List<BatchHeader> chosen) {
    Map<BatchHeader, byte[]> batches = new LinkedHashMap<>();
    if (!chosen.isEmpty()) {
      store.run(
          sql -> chosen.forEach(it -> outbox.json(it).ifPresent(json -> batches.put(it, json))));
    }
    if (batches.isEmpty()) {
      return false;
    }
    Iterator<OutboxRelayRequest.Outcome> outcomes = call(batches.values()).iterator();
    budget = Math.min(MOST_BYTES, 2 * budget + 1_000);
    Map<BatchHeader, String> refusals = new LinkedHashMap<>();
    store.run(
        sql -> {
          for (BatchHeader entry : batches.keySet()) {
            OutboxRelayRequest.Outcome outcome = outcomes.next();
            if (outcome.receptionId() == null) {
              refusals.put(entry, String.valueOf(outcome.refusal()));
            } else {
              outbox.remove(entry);
              receptions.delivered(entry.number(), outcome.receptionId());
              store.afterCommit(() -> delivered.add(entry.readings()));
            }
          }
        });
    refusals.forEach(this::stall);
    return !refusals.isEmpty();
  }

  private List<OutboxRelayRequest.Outcome> call(Collection<byte[]> batches) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (byte[] batch : batches) {
      body.writeBytes((body.size() == 0 ? "{\"parcels\":[" : ",").getBytes(UTF_8));
      body.writeBytes(batch);
    }
    body.writeBytes("]}".getBytes(UTF_8));
    // A single batch cannot be split, so give it enough time for a link of 2 kB/s.
    Duration timeout = Duration.ofSeconds(30 + (batches.size() == 1 ? body.size() / 2_000 : 0));
    var request = hub.call("POST", "/v1/relay/readings").within(timeout);
    var answer = request.body("application/json", body.toByteArray()).gzip().send();
    try {
      return answer.as(OutboxRelayRequest.Delivery.class).outcomes();
    } catch (ApiException unread) {
      if (batches.size() == 1 && Set.of(400, 413, 500).contains(unread.status())) {
        return List.of(new OutboxRelayRequest.Outcome(null, unread.getMessage()));
      }
      throw unread;
    }
  }

  private void stall(BatchHeader entry, String reason) {
    if (refused.putIfAbsent(entry.lane(), entry.number()) == null) {
      retryDelay = PAUSE.toNanos();
      nextRetry = System.nanoTime() + retryDelay;
      purger.soon();
    }
    status.fault(name(entry.lane()), "The hub refuses them, so they wait in the outbox. " + reason);
  }

  private void discardRefused(AgentHttpExchange call) throws IOException {
    if (!call.own()) {
      throw ApiException.forbidden("This call needs the agent's own key.");
    }
    long discarded = 0;
    for (Map.Entry<SourceAndKey, Long> stalled : refused.entrySet()) {
      SourceAndKey lane = stalled.getKey();
      List<BatchHeader> page =
          outbox.ofLane(lane, stalled.getValue(), OutboxRelayRequest.MOST_BATCHES);
      while (!page.isEmpty()) {
        discarded += discard(page);
        page =
            outbox.ofLane(
                lane, page.get(page.size() - 1).number(), OutboxRelayRequest.MOST_BATCHES);
      }
    }
    call.answer(200, Map.of("discarded", discarded));
  }

  private long discard(List<BatchHeader> entries) {
    store.run(
        sql -> {
          for (BatchHeader entry : entries) {
            outbox.remove(entry);
            receptions.dropped(entry.number(), entry.readings(), true);
          }
        });
    return entries.stream().mapToLong(BatchHeader::readings).sum();
  }

  private static String name(SourceAndKey lane) {
    return "readings for " + lane.source() + (lane.key() == null ? "" : " from key " + lane.key());
  }
}
