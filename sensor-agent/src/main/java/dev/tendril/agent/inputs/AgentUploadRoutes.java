package dev.tendril.agent.inputs;

import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.outbox.AgentReceptionTracker;
import dev.tendril.agent.pipeline.ReadingBatcher;
import dev.tendril.agent.pipeline.ReadingPipeline;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadMemoryBudget;
import dev.tendril.readings.decoding.UploadOptions;
import dev.tendril.readings.formats.HttpUpload;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;

/** Accepts uploads with the hub's API. Here 202 means that the readings are on the agent's disk. */
public final class AgentUploadRoutes {
  private final Clock clock;
  private final AgentHttpServer port;
  private final AgentSourceCatalog sources;
  private final ReadingPipeline pipeline;
  private final AgentReceptionTracker receptions;
  private final UploadMemoryBudget memory = new UploadMemoryBudget();

  public AgentUploadRoutes(
      Clock clock,
      AgentHttpServer port,
      AgentSourceCatalog sources,
      ReadingPipeline pipeline,
      AgentReceptionTracker receptions) {
    this.clock = clock;
    this.port = port;
    this.sources = sources;
    this.pipeline = pipeline;
    this.receptions = receptions;
    String options = String.join("&", UploadOptions.KNOWN.keySet());
    port.route(
        "POST", "/v1/sources/{name}/readings?" + options, call -> new Upload(call).receive());
  }

  /** Decodes and stores the body of one upload request. */
  private final class Upload implements ReadingValidator.Sink {
    private final AgentHttpExchange call;
    private final HttpUpload envelope;
    private final String reception = receptions.issue();
    private final ReadingBatcher batcher;
    private final ReadingValidator validator;
    private long accepted;
    private int dropped;

    Upload(AgentHttpExchange call) {
      this.call = call;
      String source = call.path("name");
      SourceWriteGrant grant =
          call.own()
              ? SourceWriteGrant.own(sources, port, source)
              : SourceWriteGrant.of(sources, source, call.caller());
      envelope = HttpUpload.of(call.rawQuery(), call::header, call.bytes());
      if (envelope.options().get("execute") != null) {
        throw new BadInputException(
            "An agent cannot execute a service. Send this upload to the hub.");
      }
      String key = call.own() ? null : call.caller().id();
      batcher = new ReadingBatcher(grant.source().name(), key, this::store);
      validator = grant.intake(envelope.options(), clock, this);
    }

    void receive() throws IOException {
      try (UploadMemoryBudget.Reservation reservation = memory.newReservation()) {
        envelope.decode(validator, reservation);
        if (accepted == 0 || dropped > 0 || !batcher.isEmpty()) {
          batcher.flush();
        }
      } catch (BadInputException e) {
        boolean nothingKept = accepted == 0 && !validator.keepsReadingsBefore(e);
        throw nothingKept ? e : brokenOff(ApiException.of(e), true);
      } catch (ApiException e) {
        throw accepted == 0 ? e : brokenOff(e, false);
      }
      call.with("Location", "/v1/receptions/" + reception)
          .answer(202, Map.of("receptionId", reception));
    }

    @Override
    public void accept(Reading reading) {
      batcher.accept(reading);
    }

    @Override
    public void reject(Batch.Rejected rejected) {
      batcher.reject(rejected);
    }

    @Override
    public void drop() {
      dropped++;
    }

    @Override
    public void senderIdle() {
      if (envelope.openEnded() && !batcher.isEmpty()) {
        batcher.flush();
      }
    }

    private void store(OutboxBatch batch) {
      call.caller(); // Throws if the key was revoked during the upload.
      try {
        receptions.accept(reception, call, batch, dropped);
      } catch (ApiException noRoom) {
        pipeline.watchOnly(batch);
        throw noRoom;
      }
      accepted += batch.size() + dropped;
      dropped = 0;
    }

    private ApiException brokenOff(ApiException cause, boolean keepRest) {
      try {
        if (keepRest) {
          batcher.flush();
        }
        // Store a fixed text: the error may quote a reading, which could then never be deleted.
        receptions.failed(reception, "The upload broke off. Its answer said why.");
      } catch (ApiException alsoFailed) {
        // Report the first failure. The accepted count already excludes what was not stored.
      }
      return cause.after(accepted, reception);
    }
  }
}
