package dev.tendril.ingest.uploads;

import dev.tendril.api.ApiException;
import dev.tendril.ingest.queueing.ShardPublisher;
import dev.tendril.ingest.sources.SourceCache;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.ReceptionLogger;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/**
 * The way in for every transport: authorises an upload, decodes and validates its readings, and
 * publishes them to the broker. The calling thread decodes, but does not wait for the last confirm.
 * Callbacks on the returned futures must not block.
 */
@Component
final class UploadService {
  /** One upload among several. Making its payload may throw, which fails only this upload. */
  record Upload(ApiCaller caller, Supplier<UploadPayload> payload) {}

  private final SourceCache cache;
  private final ShardPublisher publisher;
  private final UploadMemoryBudget memory = new UploadMemoryBudget();
  private final UploadQueryOptionParser executions;
  private final FailedUploadReporter failures;
  private final ReceptionIdSigner ids;
  private final ReceptionLogger trail;
  private final Clock clock;
  private final Counter accepted;

  UploadService(
      SourceCache cache,
      ShardPublisher publisher,
      UploadQueryOptionParser executions,
      FailedUploadReporter failures,
      ReceptionIdSigner ids,
      ReceptionLogger trail,
      Clock clock,
      MeterRegistry meters) {
    this.cache = cache;
    this.publisher = publisher;
    this.executions = executions;
    this.failures = failures;
    this.ids = ids;
    this.trail = trail;
    this.clock = clock;
    this.accepted = meters.counter("tendril.ingest.readings");
  }

  /** Completes with the upload's reception id (its receipt) once all its readings are durable. */
  CompletableFuture<String> receive(String name, ApiCaller caller, UploadPayload payload) {
    CompletableFuture<String> reception = queue(name, caller, payload, trail::began);
    publisher.flush();
    return reception;
  }

  /** Like {@link #receive}, for uploads that then share a broker message and a line in the log. */
  List<CompletableFuture<String>> receiveAll(String name, List<Upload> uploads) {
    List<CompletableFuture<String>> receptions = new ArrayList<>();
    Map<String, ApiCaller> begun = new LinkedHashMap<>();
    try {
      while (receptions.size() < uploads.size()) {
        Upload next = uploads.get(receptions.size());
        try {
          receptions.add(queue(name, next.caller(), next.payload().get(), begun::put));
        } catch (RuntimeException e) {
          // An outage fails the remaining uploads too, since each would wait for the same timeout.
          int failed = e instanceof OutageException ? uploads.size() - receptions.size() : 1;
          receptions.addAll(Collections.nCopies(failed, CompletableFuture.failedFuture(e)));
        }
      }
    } finally {
      trail.began(begun);
      publisher.flush();
    }
    return receptions;
  }

  private CompletableFuture<String> queue(
      String name, ApiCaller caller, UploadPayload payload, BiConsumer<String, ApiCaller> began) {
    ReadingSource source = SourceWritePolicy.writable(name, caller, cache::source);
    if (payload.options().get("type") != null) {
      throw new BadInputException(
          "The option type is for previews. An upload has the type of its source.");
    }
    String reception = ids.create(caller, payload.options().get("execute"));
    began.accept(reception, caller);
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
    return upload
        .confirmed()
        .handle(
            (confirmed, failure) -> {
              reservation.close();
              if (failure != null) {
                throw abort(upload, validator, reception, ProblemResponseMapper.describe(failure));
              }
              accepted.increment((double) upload.accepted());
              return reception;
            });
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
