package dev.tendril.bench.pushdown;

import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate.PassedReading;
import dev.tendril.dpl.pushdown.TaskStreamCodec;
import dev.tendril.dpl.pushdown.TaskStreamSession;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.OutboxRelayRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Simulates an agent, with the real gate that withholds unneeded readings, and real encoding. */
final class SimulatedAgent {
  /** A relay result whose reception ID is as long as a real one, so that byte counts match. */
  private static final OutboxRelayRequest.Outcome RECEIVED =
      new OutboxRelayRequest.Outcome("r".repeat(48), null);

  private final NetworkByteCounter wire;
  private final List<OutboxBatch> outbox = new ArrayList<>();
  private ReadingHoldBackGate<String> gate = new ReadingHoldBackGate<>();
  private @Nullable TaskCall call;
  private long sent;

  SimulatedAgent(NetworkByteCounter wire) {
    this.wire = wire;
  }

  /** Offers one batch of sensor readings to the gate. */
  void accept(List<Reading> readings, Instant now) {
    List<PassedReading<String>> passed = new ArrayList<>();
    readings.forEach(
        reading -> passed.addAll(gate.offer(SimulatedHub.CRANES, "sensor", reading, now)));
    send(passed);
  }

  void tick(Instant now) {
    send(gate.tick(now));
  }

  /** Relays the outbox and returns what the hub decodes. Keeps the outbox if the answer is lost. */
  List<Reading> relay(boolean answered) {
    if (outbox.isEmpty()) {
      return List.of();
    }
    OutboxRelayRequest arrived =
        JsonMappers.TEXT.readValue(
            wire.call(new OutboxRelayRequest(outbox)), OutboxRelayRequest.class);
    if (answered) {
      wire.answer(new OutboxRelayRequest.Delivery(Collections.nCopies(outbox.size(), RECEIVED)));
      outbox.clear();
    }
    return arrived.parcels().stream()
        .flatMap(batch -> batch.readings().stream())
        .map(reading -> reading.with(reading.marksOrNone()))
        .toList();
  }

  /** Requests the hub's stream of filter tasks, unless the open stream is still valid. */
  void dial(Instant now) {
    if (call == null
        || call.session.expired(now)
        || gate.needsNewRegions(call.session.coverage())) {
      hangUp();
      wire.callForTasks(gate.coverage());
      call = new TaskCall(new TaskStreamSession(gate.coverage(), now));
      call.session.setSources(Set.of(SimulatedHub.CRANES), List.of());
    }
  }

  /** Lets the hub write to the task stream. The bytes are in transit until {@link #listen}. */
  void serve(SimulatedHub hub, Predicate<AgentSensorAreas> changes, Instant now) {
    if (call != null) {
      call.session.noteChanges(changes);
      call.session.verifyAreas(hub::cranePositions);
      byte[] chunk = call.session.next(hub.planner, now);
      if (chunk.length > 0) {
        wire.chunkOfTasks(chunk);
        call.chunks.add(ByteBuffer.wrap(chunk));
        call.unread++;
      }
    }
  }

  void listen(Instant now) {
    TaskCall open = call;
    try {
      for (; open != null && open.unread > 0; open.unread--) {
        open.reader().next(tasks -> send(gate.assign(tasks, open.session.coverage(), now)));
        gate.renewLease(now);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Drops the task stream and any bytes in transit. */
  void hangUp() {
    if (call != null) {
      call.session.close();
      call = null;
    }
  }

  /** Simulates a crash, which only the outbox survives. */
  void crash() {
    hangUp();
    gate = new ReadingHoldBackGate<>();
  }

  long sent() {
    return sent;
  }

  private void send(List<PassedReading<String>> passed) {
    if (!passed.isEmpty()) {
      List<Reading> readings = passed.stream().map(PassedReading::reading).toList();
      outbox.add(OutboxBatch.of(SimulatedHub.CRANES, readings));
      sent += passed.size();
    }
  }

  /** One task request: the hub's session, and the response body that the agent reads. */
  private static final class TaskCall extends InputStream {
    final TaskStreamSession session;
    final Queue<ByteBuffer> chunks = new ArrayDeque<>();
    int unread;
    private TaskStreamCodec.@Nullable Reader reader;

    TaskCall(TaskStreamSession session) {
      this.session = session;
    }

    TaskStreamCodec.Reader reader() throws IOException {
      if (reader == null) {
        reader = new TaskStreamCodec.Reader(this);
      }
      return reader;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** Throws if no data has arrived, where a real agent would block. */
    @Override
    public int read(byte[] into, int offset, int most) {
      ByteBuffer chunk = chunks.element();
      int count = Math.min(most, chunk.remaining());
      chunk.get(into, offset, count);
      if (!chunk.hasRemaining()) {
        chunks.remove();
      }
      return count;
    }
  }
}
