package dev.tendril.gateway.routing;

import static dev.tendril.model.Component.GATEWAY;
import static dev.tendril.model.Component.INGEST;

import dev.tendril.model.Caller;
import dev.tendril.model.Json;
import dev.tendril.model.events.SmallUploads;
import dev.tendril.model.events.SmallUploads.Answer;
import dev.tendril.model.events.SmallUploads.Answers;
import dev.tendril.model.events.SmallUploads.Call;
import dev.tendril.platform.Outage;
import dev.tendril.platform.peers.Directory;
import dev.tendril.platform.peers.Presence;
import dev.tendril.platform.trust.Tokens;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Takes small uploads to ingest-service, where a call costs far more than a reading does. A lone
 * one leaves at once; those that come for its source while it is away leave together after it.
 */
@Component
final class Shuttles {
  private static final int MOST_CALLS = 500;
  private static final int MOST_BYTES = 1 << 20;

  /** The next does not wait longer than this, so a stuck instance holds up only its own calls. */
  private static final long LONGEST_WAIT_MILLIS = 250;

  private static final Caller SELF = Caller.service(GATEWAY.toString());

  private static final class Load {
    final List<Call> calls = new ArrayList<>();
    final CompletableFuture<List<Answer>> answers = new CompletableFuture<>();
    int bytes;
  }

  private final Destination ingest;
  private final HttpClient http;
  private final Tokens tokens;

  /** Has a source for just as long as a load for it is away. */
  private final Map<String, Load> boarding = new HashMap<>();

  Shuttles(Directory directory, CircuitBreakerRegistry breakers, HttpClient http, Tokens tokens) {
    ingest = new Destination(INGEST, directory, breakers);
    this.http = http;
    this.tokens = tokens;
  }

  CompletableFuture<Answer> carry(String source, Call call) {
    Load load;
    boolean lone;
    boolean full;
    int seat;
    synchronized (boarding) {
      lone = !boarding.containsKey(source);
      load = boarding.computeIfAbsent(source, idle -> new Load());
      seat = load.calls.size();
      load.calls.add(call);
      load.bytes += call.body().length;
      full = load.calls.size() >= MOST_CALLS || load.bytes >= MOST_BYTES;
      if (full && !lone) {
        boarding.put(source, new Load());
      }
    }
    if (lone) {
      depart(source);
    } else if (full) {
      send(source, load);
    }
    return load.answers.thenApply(answers -> answers.get(seat));
  }

  private void depart(String source) {
    Load load;
    synchronized (boarding) {
      load = boarding.remove(source);
      if (load == null || load.calls.isEmpty()) {
        return;
      }
      boarding.put(source, new Load());
    }
    var unused =
        load.answers
            .copy()
            .orTimeout(LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS)
            .whenComplete((answers, failure) -> depart(source));
    send(source, load);
  }

  private void send(String source, Load load) {
    Mono.fromSupplier(() -> Json.BINARY.writeValueAsBytes(new SmallUploads(source, load.calls)))
        .flatMap(body -> ingest.call(ingest.instances(), false, instance -> post(instance, body)))
        .map(answer -> Json.BINARY.readValue(answer, Answers.class).answers())
        .subscribe(load.answers::complete, load.answers::completeExceptionally);
  }

  private Mono<byte[]> post(Presence instance, byte[] body) {
    return http.headers(
            headers -> headers.set(HttpHeaders.AUTHORIZATION, "Bearer " + tokens.issue(SELF)))
        .post()
        .uri(instance.url() + SmallUploads.PATH)
        .send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(body)))
        .responseSingle(
            (response, answer) ->
                response.status().code() == 200
                    ? answer.asByteArray().single()
                    : Mono.error(new Outage("ingest-service cannot answer now.")));
  }
}
