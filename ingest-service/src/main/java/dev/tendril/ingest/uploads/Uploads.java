package dev.tendril.ingest.uploads;

import dev.tendril.ingest.queueing.Lanes;
import dev.tendril.ingest.sources.InForce;
import dev.tendril.model.Caller;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Source;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.Problems;
import dev.tendril.platform.api.Problem;
import dev.tendril.platform.trust.ReceptionIds;
import dev.tendril.readings.decoding.Intake;
import dev.tendril.readings.decoding.Memory;
import dev.tendril.readings.decoding.Writers;
import dev.tendril.readings.formats.Envelope;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** Checks that a caller may write, and sees its readings into their queues. */
@Component
final class Uploads {
  private final InForce inForce;
  private final Lanes lanes;
  private final Memory memory = new Memory();
  private final Executions executions;
  private final Failures failures;
  private final ReceptionIds ids;
  private final Clock clock;
  private final Counter accepted;

  Uploads(
      InForce inForce,
      Lanes lanes,
      Executions executions,
      Failures failures,
      ReceptionIds ids,
      Clock clock,
      MeterRegistry meters) {
    this.inForce = inForce;
    this.lanes = lanes;
    this.executions = executions;
    this.failures = failures;
    this.ids = ids;
    this.clock = clock;
    this.accepted = meters.counter("tendril.ingest.readings");
  }

  /** Gives the reception ID once every reading is durable. */
  String receive(String name, Caller caller, Envelope envelope) {
    Source source = Writers.writable(name, caller, inForce::source);
    String reception = ids.issue(caller);
    Execution execution = executions.checked(envelope.options(), reception, caller);
    Upload upload = new Upload(reception, source, envelope.openEnded(), clock, inForce, lanes);
    Intake intake =
        new Intake(
            source,
            inForce.vocabulary(source.type()),
            envelope.options(),
            Writers.ownSubject(caller),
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
    Source source = Writers.writable(name, caller, inForce::source);
    try (Memory.Share share = memory.share()) {
      return Preview.of(
          outlet ->
              envelope.decode(
                  new Intake(
                      source,
                      inForce.scratchVocabulary(source.type()),
                      envelope.options(),
                      Writers.ownSubject(caller),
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
    return cause.after(upload.accepted(), reception);
  }
}
