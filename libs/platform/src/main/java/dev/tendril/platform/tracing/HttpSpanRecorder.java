package dev.tendril.platform.tracing;

import dev.tendril.platform.tracing.ReceptionTracer.Stage;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.RequestReplyReceiverContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.stereotype.Component;

/**
 * Records an HTTP call as a span of each reception (asynchronous job) that the call began. Spring's
 * own HTTP spans are not used: they hold the URL, which may have an API key or a subject's id.
 */
@Component
@ConditionalOnExpression(ReceptionTracer.ENABLED)
public final class HttpSpanRecorder implements ObservationHandler<Observation.Context> {
  private static final String LOCATION = "/v1/receptions/";

  @SuppressWarnings("ThreadLocalUsage") // A service has one recorder, which lasts as long as it.
  private final ThreadLocal<List<String>> begun = new ThreadLocal<>();

  private final ReceptionTracer tracer;

  HttpSpanRecorder(ReceptionTracer tracer) {
    this.tracer = tracer;
  }

  /** Links a new reception to the HTTP call that this thread is serving, if any. */
  public void began(String reception) {
    List<String> receptions = begun.get();
    if (receptions != null) {
      receptions.add(reception);
    }
  }

  @Override
  public boolean supportsContext(Observation.Context context) {
    return context instanceof RequestReplyReceiverContext;
  }

  @Override
  public void onStart(Observation.Context context) {
    List<String> receptions = new ArrayList<>();
    begun.set(receptions);
    context.put(HttpCall.class, new HttpCall(Instant.now(), receptions));
  }

  @Override
  public void onStop(Observation.Context context) {
    begun.remove();
    HttpCall call = context.getRequired(HttpCall.class);
    // These are the tags of the HTTP metrics: the method, the route's pattern and the status.
    Map<String, String> tags = new HashMap<>();
    context.getLowCardinalityKeyValues().forEach(tag -> tags.put(tag.getKey(), tag.getValue()));
    if (context instanceof ServerRequestObservationContext gateway) {
      // The gateway learns of a reception from the response.
      var response = gateway.getResponse();
      String location = response == null ? null : response.getHeaders().getFirst("Location");
      if (location != null && location.startsWith(LOCATION)) {
        String id = location.substring(LOCATION.length());
        tracer.record(id, Stage.GATEWAY, tags.get("method") + " gateway", call.start(), tags);
      }
    }
    String name = tags.get("method") + " " + tags.get("uri");
    call.receptions().forEach(id -> tracer.record(id, Stage.SERVICE, name, call.start(), tags));
  }

  private record HttpCall(Instant start, List<String> receptions) {}
}
