package dev.tendril.agent.inputs;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.primitives.Bytes;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.inputs.SensorInputSettings.MessageFormat;
import dev.tendril.agent.pipeline.ReadingBatcher;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.agent.store.SqliteTransaction;
import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.formats.HttpUpload;
import java.io.ByteArrayInputStream;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes an input's messages into readings, and stores them under the agent's own key. Each
 * message is decoded separately, so a broken one is rejected, with its text, and the rest are kept.
 */
final class InputMessageDecoder {
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

  private final Clock clock;
  private final AgentStatusRegistry status;
  private final AgentDatabase store;
  private final AgentHttpServer port;
  private final AgentSourceCatalog sources;
  private final ReadingPipeline pipeline;
  private final SensorInputSettings input;
  private final String name;
  private final Map<String, String> options;
  private final LongAdder accepted;
  private final LongAdder rejected;
  private Instant lastStamp = Instant.EPOCH;
  private long nextWarning = System.nanoTime();

  InputMessageDecoder(
      Clock clock,
      AgentStatusRegistry status,
      AgentDatabase store,
      AgentHttpServer port,
      AgentSourceCatalog sources,
      ReadingPipeline pipeline,
      SensorInputSettings input,
      String name) {
    this.clock = clock;
    this.status = status;
    this.store = store;
    this.port = port;
    this.sources = sources;
    this.pipeline = pipeline;
    this.input = input;
    this.name = name;
    options = Objects.requireNonNullElse(input.options(), Map.of());
    // Validate the options now, so that a wrong one fails the start instead of every line.
    var grant = new SourceWriteGrant(sources, AgentSourceCatalog.unknown(input.source()), null);
    var discarding = new ReadingBatcher(input.source(), null, batch -> {});
    grant.intake(envelope(null, new byte[0]).options(), clock, discarding);
    accepted = status.counter(metricName("accepted"));
    rejected = status.counter(metricName("rejected"));
  }

  /** The name under which this input's faults are reported. */
  String label() {
    return "input " + name;
  }

  String metricName(String what) {
    return "input.%s.%s".formatted(name, what);
  }

  /**
   * Stores the messages, and runs {@code progress} in the same transaction. Blocks and retries
   * while they are refused, as when the outbox is full, which slows down the sender.
   */
  void store(List<RawInputMessage> messages, Consumer<SqliteTransaction> progress)
      throws InterruptedException {
    store(messages, clock.instant(), progress);
  }

  /** The arrival time given to the last message. */
  Instant lastStamp() {
    return lastStamp;
  }

  /** Stores the messages, using {@code arrival} as the time of those that carry none. */
  void store(List<RawInputMessage> messages, Instant arrival, Consumer<SqliteTransaction> progress)
      throws InterruptedException {
    while (true) {
      try {
        List<OutboxBatch> batches = decode(messages, arrival);
        store.run(
            sql -> {
              batches.forEach(pipeline::accept);
              progress.accept(sql);
            });
        status.clearFault(label());
        batches.forEach(this::count);
        return;
      } catch (ApiException refused) {
        status.fault(label(), "It waits. " + refused.getMessage());
        Thread.sleep(BETWEEN_TRIES.toMillis());
      }
    }
  }

  private List<OutboxBatch> decode(List<RawInputMessage> messages, Instant arrival) {
    List<OutboxBatch> batches = new ArrayList<>();
    if (!messages.isEmpty()) {
      SourceWriteGrant grant = SourceWriteGrant.own(sources, port, input.source());
      ReadingBatcher batcher = new ReadingBatcher(input.source(), null, batches::add);
      messages.forEach(message -> new MessageSink(message, batcher).run(grant, stamp(arrival)));
      batcher.flush();
    }
    return batches;
  }

  /** Makes arrival times unique, so that messages without a timestamp keep their order. */
  private Instant stamp(Instant arrival) {
    Instant next = lastStamp.plus(1, ChronoUnit.MICROS);
    // If the clock was set back by a second or more, follow the clock.
    lastStamp = next.isAfter(arrival) && next.isBefore(arrival.plusSeconds(1)) ? next : arrival;
    return lastStamp;
  }

  private HttpUpload envelope(@Nullable String subject, byte[] body) {
    Map<String, String> all = new HashMap<>(options);
    if (subject != null) {
      all.put("subject", subject);
    }
    var query = new StringJoiner("&");
    all.forEach((key, value) -> query.add(AgentHubClient.path("%s=%s", key, nullToEmpty(value))));
    String json = input.mqtt() == null ? "application/x-ndjson" : "application/json";
    var headers = Map.of("Content-Type", input.shape() == MessageFormat.CSV ? "text/csv" : json);
    return HttpUpload.of(query.toString(), headers::get, new ByteArrayInputStream(body));
  }

  private void count(OutboxBatch batch) {
    accepted.add(batch.readings().size());
    rejected.add(batch.rejected().size());
    if (!batch.rejected().isEmpty() && System.nanoTime() - nextWarning >= 0) {
      nextWarning = System.nanoTime() + BETWEEN_WARNINGS.toNanos();
      Batch.Rejected first = batch.rejected().get(0);
      String text = "%s: line %d is rejected. %s".formatted(label(), first.line(), first.message());
      System.getLogger("agent").log(Level.WARNING, text);
    }
  }

  /** Decodes one message, and reports rejections under the message's line number. */
  private final class MessageSink implements ReadingValidator.Sink {
    private final RawInputMessage message;
    private final ReadingBatcher batcher;
    private boolean faulted;

    MessageSink(RawInputMessage message, ReadingBatcher batcher) {
      this.message = message;
      this.batcher = batcher;
    }

    void run(SourceWriteGrant grant, Instant arrival) {
      try {
        HttpUpload envelope = envelope(message.subject(), body(grant));
        ReadingValidator validator = grant.intake(envelope.options(), () -> arrival, this);
        validator.expectLiveFixes();
        envelope.decode(validator, characters -> {});
      } catch (BadInputException | ApiException e) {
        if (!faulted) {
          boolean tooLong = message.bytes().length > RawInputMessage.LONGEST;
          String raw =
              tooLong ? NameRules.excerpt(message.text()) : NameRules.storable(message.text());
          String why = NameRules.storable(String.valueOf(e.getMessage()));
          reject(new Batch.Rejected(0, why, whose(grant), raw));
        }
      }
    }

    @Override
    public void accept(Reading reading) {
      batcher.accept(reading);
    }

    @Override
    public void reject(Batch.Rejected reading) {
      faulted = true;
      batcher.reject(
          new Batch.Rejected(
              message.number(),
              reading.message(),
              reading.subject(),
              reading.raw(),
              reading.options()));
    }

    private byte[] body(SourceWriteGrant grant) {
      if (message.bytes().length > RawInputMessage.LONGEST) {
        throw new BadInputException("It is longer than 1,000,000 bytes.");
      }
      if (message.item() != null) {
        var declared = sources.vocabulary(grant.source().type()).declared(message.item());
        return FlatJsonConverter.value(message.item(), message, declared);
      }
      if (message.header() != null) {
        return Bytes.concat(message.header(), new byte[] {'\n'}, message.bytes());
      }
      boolean flat = input.shape() == MessageFormat.FLAT;
      return flat ? FlatJsonConverter.object(message.bytes()) : message.bytes();
    }

    private @Nullable String whose(SourceWriteGrant grant) {
      String given = message.subject() == null ? options.get("subject") : message.subject();
      return given == null || given.isBlank() ? grant.ownSubject() : NameRules.storable(given);
    }
  }
}
