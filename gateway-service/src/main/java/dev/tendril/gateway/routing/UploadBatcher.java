package dev.tendril.gateway.routing;

import static dev.tendril.model.HubComponent.INGEST;

import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Answers;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.platform.trust.JwtService;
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
 * Batches small uploads to ingest-service, since an HTTP call costs far more than a reading. An
 * upload is sent at once unless its source has a call in flight; then it joins the next batch.
 */
@Component
final class UploadBatcher {
  private static final int MAX_CALLS = 500;

  /** A full batch goes at once, so that it is decoded while the one before waits for the broker. */
  private static final int MAX_BYTES = 256 << 10;

  /** The longest that a batch waits for the previous one, in case an instance is stuck. */
  private static final long MAX_WAIT_MILLIS = 250;

  private record PendingUpload(Call call, CompletableFuture<Answer> answer) {}

  private static final class OpenBatch {
    final List<PendingUpload> uploads = new ArrayList<>();
    int bytes;
  }

  private final ServiceLoadBalancer ingest;
  private final HttpClient http;
  private final JwtService tokens;

  /** The batch being collected per source. An entry exists only while a call is in flight. */
  private final Map<String, OpenBatch> nextBatches = new HashMap<>();

  UploadBatcher(
      ServiceInstanceRegistry registry,
      CircuitBreakerRegistry breakers,
      HttpClient http,
      JwtService tokens) {
    ingest = new ServiceLoadBalancer(INGEST, registry, breakers);
    this.http = http;
    this.tokens = tokens;
  }

  /** Queues an upload. Cancelling the future, as on a revoked key, drops it if still unsent. */
  CompletableFuture<Answer> submit(String source, Call call) {
    PendingUpload upload = new PendingUpload(call, new CompletableFuture<>());
    OpenBatch batch;
    boolean lone;
    boolean full;
    synchronized (nextBatches) {
      lone = !nextBatches.containsKey(source);
      batch = nextBatches.computeIfAbsent(source, idle -> new OpenBatch());
      batch.uploads.add(upload);
      batch.bytes += call.body().length;
      full = batch.uploads.size() >= MAX_CALLS || batch.bytes >= MAX_BYTES;
      if (full && !lone) {
        nextBatches.put(source, new OpenBatch());
      }
    }
    if (lone) {
      sendNextBatch(source);
    } else if (full) {
      var unused = send(source, batch);
    }
    return upload.answer();
  }

  private void sendNextBatch(String source) {
    OpenBatch batch;
    synchronized (nextBatches) {
      batch = nextBatches.remove(source);
      if (batch == null || batch.uploads.isEmpty()) {
        return;
      }
      nextBatches.put(source, new OpenBatch());
    }
    var unused =
        send(source, batch)
            .copy()
            .orTimeout(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)
            .whenComplete((answers, failure) -> sendNextBatch(source));
  }

  /** Sends the batch, and completes once every upload in it has its response. */
  private CompletableFuture<?> send(String source, OpenBatch batch) {
    List<PendingUpload> pending =
        batch.uploads.stream().filter(upload -> !upload.answer().isDone()).toList();
    if (pending.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    var uploads =
        new UploadBatchRequest(source, pending.stream().map(PendingUpload::call).toList());
    return Mono.fromSupplier(() -> SmileMessageCodec.SMILE.writeValueAsBytes(uploads))
        .flatMap(body -> ingest.call(ingest.instances(), false, instance -> post(instance, body)))
        .map(body -> SmileMessageCodec.SMILE.readValue(body, Answers.class).answers().iterator())
        .doOnNext(answers -> pending.forEach(upload -> upload.answer().complete(answers.next())))
        .doOnError(
            failure -> pending.forEach(upload -> upload.answer().completeExceptionally(failure)))
        .toFuture();
  }

  private Mono<byte[]> post(InstanceHeartbeat instance, byte[] body) {
    String bearer = "Bearer " + tokens.issue(JwtService.OF_GATEWAY, INGEST);
    return http.headers(headers -> headers.set(HttpHeaders.AUTHORIZATION, bearer))
        .post()
        .uri(instance.url() + UploadBatchRequest.PATH)
        .send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(body)))
        .responseSingle(
            (response, answer) ->
                response.status().code() == 200
                    ? answer.asByteArray().single()
                    : Mono.error(new OutageException("ingest-service cannot answer now.")));
  }
}
