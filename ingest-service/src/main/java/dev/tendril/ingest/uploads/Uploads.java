package dev.tendril.ingest.uploads;

import dev.tendril.ingest.decoding.Intake;
import dev.tendril.ingest.queueing.Lanes;
import dev.tendril.ingest.sources.InForce;
import dev.tendril.model.Caller;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Role;
import dev.tendril.model.Source;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.api.Problem;
import dev.tendril.platform.api.Problems;
import dev.tendril.platform.trust.ReceptionIds;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks that a caller may write, and sees its readings into their queues. */
@Component
final class Uploads {
  private final InForce inForce;
  private final Lanes lanes;
  private final Memory memory;
  private final Executions executions;
  private final Failures failures;
  private final ReceptionIds ids;
  private final Clock clock;
  private final Counter accepted;

  Uploads(
      InForce inForce,
      Lanes lanes,
      Memory memory,
      Executions executions,
      Failures failures,
      ReceptionIds ids,
      Clock clock,
      MeterRegistry meters) {
    this.inForce = inForce;
    this.lanes = lanes;
    this.memory = memory;
    this.executions = executions;
    this.failures = failures;
    this.ids = ids;
    this.clock = clock;
    this.accepted = meters.counter("tendril.ingest.readings");
  }

  /** Gives the reception ID once every reading is durable. */
  String receive(String name, Caller caller, Envelope envelope) {
    Source source = writable(name, caller);
    String reception = ids.issue(caller);
    Execution execution = executions.checked(envelope.options(), reception, caller);
    Upload upload = new Upload(reception, source, envelope.openEnded(), clock, inForce, lanes);
    Intake intake =
        new Intake(
            source,
            inForce.vocabulary(source.type()),
            envelope.options(),
            ownSubject(caller),
            clock,
            upload);
    try (Memory.Share share = memory.share()) {
      envelope.decode(intake, share);
      upload.finish(execution);
    } catch (RuntimeException e) {
      throw brokenOff(upload, reception, e);
    }
    accepted.increment((double) upload.accepted());
    return reception;
  }

  Preview preview(String name, Caller caller, Envelope envelope) {
    Source source = writable(name, caller);
    try (Memory.Share share = memory.share()) {
      return Preview.of(
          outlet ->
              envelope.decode(
                  new Intake(
                      source,
                      inForce.scratchVocabulary(source.type()),
                      envelope.options(),
                      ownSubject(caller),
                      clock,
                      outlet),
                  share));
    }
  }

  private RuntimeException brokenOff(Upload upload, String reception, RuntimeException failure) {
    upload.breakOff(failure instanceof Invalid);
    if (upload.accepted() == 0) {
      return failure;
    }
    accepted.increment((double) upload.accepted());
    Problem cause = Problems.describe(failure);
    failures.report(upload.failure(Names.storable(cause.getMessage())));
    Problem problem =
        new Problem(
            cause.status(),
            "%s Before that, %d readings were accepted, under reception %s."
                .formatted(cause.getMessage(), upload.accepted(), reception));
    cause.fields().forEach(problem::with);
    return problem.with("accepted", upload.accepted()).with("receptionId", reception);
  }

  private Source writable(String name, Caller caller) {
    if (caller.role() != Role.SERVICE && !caller.mayWrite(name)) {
      throw Problem.forbidden(
          "This key may not write to source '%s'.".formatted(Names.excerpt(name)));
    }
    Source source = inForce.source(name);
    SubjectId own = caller.subject();
    if (own != null && !caller.admin() && !own.type().equalsIgnoreCase(source.type())) {
      throw Problem.forbidden(
          "This key writes only as %s, and source '%s' is for subjects of type %s."
              .formatted(own, name, source.type()));
    }
    return source;
  }

  private static @Nullable String ownSubject(Caller caller) {
    SubjectId own = caller.subject();
    return own == null || caller.admin() ? null : own.id();
  }
}
