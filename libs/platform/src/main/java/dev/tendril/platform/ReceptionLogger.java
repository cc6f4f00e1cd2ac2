package dev.tendril.platform;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Purge;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.tracing.HttpSpanRecorder;
import dev.tendril.platform.tracing.ReceptionTracer;
import dev.tendril.platform.tracing.ReceptionTracer.Stage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Logs the progress of each reception (an upload or other asynchronous job) through the services,
 * and traces it if tracing is on. Logs and traces hold only ids and counts, never a subject's data,
 * since deleting the subject could not remove it from them.
 */
@Component
public final class ReceptionLogger {
  private record Step(String reception, String detail) {}

  private static final Logger log = LoggerFactory.getLogger("dev.tendril.trail");

  private final Optional<ReceptionTracer> tracer;
  private final Optional<HttpSpanRecorder> httpSpans;

  public ReceptionLogger(Optional<ReceptionTracer> tracer, Optional<HttpSpanRecorder> httpSpans) {
    this.tracer = tracer;
    this.httpSpans = httpSpans;
  }

  public void began(String reception, ApiCaller caller) {
    began(Map.of(reception, caller));
  }

  /** Logs one line for all these receptions, each with the caller that began it. */
  public void began(Map<String, ApiCaller> receptions) {
    if (log.isInfoEnabled() && !receptions.isEmpty()) {
      StringJoiner line = new StringJoiner(", ");
      receptions.forEach((id, caller) -> line.add("Key " + caller.id() + " began " + id));
      log.info("{}", line);
    }
    httpSpans.ifPresent(spans -> receptions.keySet().forEach(spans::began));
  }

  /** Logs one line for the whole group of messages, to keep logging cheap under load. */
  public void note(String queue, String event, List<?> messages, Instant start) {
    List<Step> steps = messages.stream().flatMap(ReceptionLogger::steps).toList();
    if (log.isInfoEnabled() && !steps.isEmpty()) {
      Stream<String> texts = steps.stream().map(step -> step.reception() + step.detail());
      log.info("Queue {} {} {}", queue, event, texts.collect(Collectors.joining(", ")));
    }
    if (tracer.isPresent()) {
      for (Step step : steps) {
        var tags = Map.of("tendril.step", event + step.detail());
        tracer.get().record(step.reception(), Stage.QUEUE, "process " + queue, start, tags);
      }
    }
  }

  private static Stream<Step> steps(Object message) {
    if (message instanceof Batch batch) {
      return batch.parts().stream()
          .map(part -> new Step(part.reception(), " part " + part.index()));
    }
    if (message instanceof ReceptionReport.Bundle bundle) {
      return bundle.reports().stream().map(each -> new Step(each.reception(), " " + summary(each)));
    }
    if (message instanceof Matches matches && matches.purge() != null) {
      return steps(matches.purge());
    }
    if (message instanceof Purge purge) {
      return Stream.of(new Step(purge.reception(), ""));
    }
    return message instanceof Execution execution
        ? Stream.of(new Step(execution.reception(), ""))
        : Stream.empty();
  }

  private static String summary(ReceptionReport report) {
    if (report instanceof ReceptionReport.Outcome outcome) {
      return "part "
          + outcome.part()
          + count("stored", outcome.stored())
          + count("duplicates", outcome.duplicates())
          + count("dropped", outcome.dropped())
          + count("rejected", outcome.rejected());
    }
    return report instanceof ReceptionReport.Failure ? "failure" : "result";
  }

  private static String count(String label, int readings) {
    return readings == 0 ? "" : " " + label + "=" + readings;
  }
}
