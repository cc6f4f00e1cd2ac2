package dev.tendril.ingest.uploads;

import dev.tendril.api.ApiException;
import dev.tendril.ingest.queueing.ShardPublisher;
import dev.tendril.ingest.sources.SourceCache;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.platform.trust.ReceptionIdSigner;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.SourceWritePolicy;
import dev.tendril.readings.decoding.UploadMemoryBudget;
import dev.tendril.readings.formats.HttpUpload;
import dev.tendril.readings.formats.UploadPayload;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** Authorises an upload, decodes and validates its readings, and publishes them to the broker. */
@Component
final class UploadService {
  private final SourceCache cache;
  private final ShardPublisher publisher;
  private final UploadMemoryBudget memory = new UploadMemoryBudget();
  private final UploadQueryOptionParser executions;
  private final FailedUploadReporter failures;
  private final ReceptionIdSigner ids;
  private final Clock clock;
  private final Counter accepted;

  UploadService(
      SourceCache cache,
      ShardPublisher publisher,
      UploadQueryOptionParser executions,
      FailedUploadReporter failures,
      ReceptionIdSigner ids,
      Clock clock,
      MeterRegistry meters) {
    this.cache = cache;
    this.publisher = publisher;
    this.executions = executions;
    this.failures = failures;
    this.ids = ids;
    this.clock = clock;
    this.accepted = meters.counter("tendril.ingest.readings");
  }

  /** An upload that is fully decoded, but not yet confirmed by the broker. */
  interface QueuedUpload {
    /** Waits until all readings are durable, frees the upload's memory, and returns its id. */
    String awaitDurable();
  }

  String receive(String name, ApiCaller caller, UploadPayload payload) {
    return queue(name, caller, payload).awaitDurable();
  }

  /** Decodes and queues an upload. The last confirm is awaited later, so uploads share it. */
  QueuedUpload queue(String name, ApiCaller caller, UploadPayload payload) {
    ReadingSource source = SourceWritePolicy.writable(name, caller, cache::source);
    if (payload.options().get("type") != null) {
      throw new BadInputException(
          "The option type is for previews. An upload has the type of its source.");
    }
    String reception = ids.issue(caller, payload.options().get("execute"));
    Execution execution = executions.checked(payload.options(), reception, caller);
    var upload =
        new UploadSplitter(reception, source, payload.openEnded(), clock, cache, publisher);
    ItemNameCountLimiter names = cache.vocabulary(source.type());
    String own = SourceWritePolicy.ownSubject(caller);
    var validator = new ReadingValidator(source, names, payload.options(), own, clock, upload);
    UploadMemoryBudget.Reservation reservation = memory.newReservation();
    try {
      payload.decode(validator, reservation);
      upload.warn(validator.warnings().all());
      upload.end(execution);
    } catch (RuntimeException e) {
      try (reservation) {
        throw abort(upload, validator, reception, e);
      }
    }
    return () -> {
      try (reservation) {
        upload.awaitConfirms();
      } catch (RuntimeException e) {
        throw abort(upload, validator, reception, e);
      }
      accepted.increment((double) upload.accepted());
      return reception;
    };
  }

  UploadPreview preview(String name, ApiCaller caller, HttpUpload upload) {
    String type = upload.options().get("type");
    ReadingSource source =
        type != null && caller.admin()
            ? new ReadingSource(name, NameRules.type(type), null, 1, null, 0)
            : SourceWritePolicy.writable(name, caller, cache::source);
    ItemNameCountLimiter names = cache.scratchVocabulary(source.type());
    String own = SourceWritePolicy.ownSubject(caller);
    try (UploadMemoryBudget.Reservation reservation = memory.newReservation()) {
      return UploadPreview.of(
          sink -> new ReadingValidator(source, names, upload.options(), own, clock, sink),
          validator -> upload.decode(validator, reservation));
    }
  }

  private RuntimeException abort(
      UploadSplitter upload, ReadingValidator validator, String reception, RuntimeException fault) {
    upload.abort(fault instanceof BadInputException, validator.keepsReadingsBefore(fault));
    if (upload.accepted() == 0) {
      return fault;
    }
    accepted.increment((double) upload.accepted());
    ApiException cause = ProblemResponseMapper.describe(fault);
    failures.report(upload.failure(NameRules.storable(cause.getMessage())));
    return cause.after(upload.accepted(), reception);
  }
}
