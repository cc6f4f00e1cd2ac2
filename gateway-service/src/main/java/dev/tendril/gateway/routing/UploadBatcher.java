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
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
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
 * upload is sent at once unless its source is busy; then it joins the next batch.
 */
@Component
final class UploadBatcher {
  private static final int MAX_CALLS = 500;

  /** A full batch goes at once, so that it is decoded while the one before waits for the broker. */
  private static final int MAX_BYTES = 1 << 20;

  /** The longest that a batch waits for the previous one, in case an instance is stuck. */
  private static final long MAX_WAIT_MILLIS = 250;

  private static final long MAX_LINGER_NANOS = Duration.ofMillis(20).toNanos();

  private record PendingUpload(Call call, CompletableFuture<Answer> answer) {}

  private static final class OpenBatch {
    final List<PendingUpload> uploads = new ArrayList<>();

    /** Completing this sends the batch. */
    final CompletableFuture<Boolean> due = new CompletableFuture<>();

    int bytes;
    int enoughUploads = MAX_CALLS;
  }

  private final ServiceLoadBalancer ingest;
  private final HttpClient http;
  private final JwtService tokens;

  /** The batch being collected per source. An entry exists only while the source is busy. */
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
    boolean due;
    synchronized (nextBatches) {
      boolean idle = !nextBatches.containsKey(source);
      batch = nextBatches.computeIfAbsent(source, this::newBatch);
      batch.uploads.add(upload);
      batch.bytes += call.body().length;
      due = idle || batch.uploads.size() >= batch.enoughUploads || batch.bytes >= MAX_BYTES;
    }
    if (due) {
      batch.due.complete(true);
    }
    return upload.answer();
  }

  private OpenBatch newBatch(String source) {
    OpenBatch batch = new OpenBatch();
    var unused = batch.due.thenRun(() -> close(source, batch));
    return batch;
  }

  /** Sends the batch, and starts to collect the next. An empty batch leaves the source idle. */
  private void close(String source, OpenBatch batch) {
    List<PendingUpload> pending;
    OpenBatch next = newBatch(source);
    synchronized (nextBatches) {
      pending = batch.uploads.stream().filter(upload -> !upload.answer().isDone()).toList();
      if (pending.isEmpty()) {
        nextBatches.remove(source);
        return;
      }
      nextBatches.put(source, next);
    }
    var unused = next.due.completeOnTimeout(true, MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    long start = System.nanoTime();
    send(source, pending)
        .doOnTerminate(() -> linger(next, pending.size(), System.nanoTime() - start))
        .doOnNext(answers -> pending.forEach(upload -> upload.answer().complete(answers.next())))
        .subscribe(
            null,
            failure -> pending.forEach(upload -> upload.answer().completeExceptionally(failure)));
  }

  /**
   * Senders that shared a call are likely to send again soon. So the next batch waits for that many
   * more uploads, though no longer than the call took. After a lone upload it goes at once.
   */
  private void linger(OpenBatch next, int answered, long callNanos) {
    if (answered == 1) {
      next.due.complete(true);
      return;
    }
    synchronized (nextBatches) {
      next.enoughUploads = Math.min(MAX_CALLS, next.uploads.size() + answered);
    }
    long nanos = Math.min(callNanos, MAX_LINGER_NANOS);
    var unused = next.due.completeOnTimeout(true, nanos, TimeUnit.NANOSECONDS);
  }

  private Mono<Iterator<Answer>> send(String source, List<PendingUpload> pending) {
    var uploads =
        new UploadBatchRequest(source, pending.stream().map(PendingUpload::call).toList());
    return Mono.defer(
            () -> ingest.call(ingest.instances(), false, instance -> post(instance, uploads)))
        .map(body -> SmileMessageCodec.SMILE.readValue(body, Answers.class).answers().iterator());
  }

  private Mono<byte[]> post(InstanceHeartbeat instance, UploadBatchRequest uploads) {
    String bearer = "Bearer " + tokens.issue(JwtService.OF_GATEWAY, INGEST);
    return http.headers(headers -> headers.set(HttpHeaders.AUTHORIZATION, bearer))
        .post()
        .uri(instance.url() + UploadBatchRequest.PATH)
        .send((request, out) -> out.send(Mono.fromSupplier(() -> encode(uploads, out.alloc()))))
        .responseSingle(
            (response, answer) ->
                response.status().code() == 200
                    ? answer.asByteArray().single()
                    : Mono.error(new OutageException("ingest-service cannot answer now.")));
  }

  /** Writes straight into the buffer that goes to the socket, since a batch may be a megabyte. */
  private static ByteBuf encode(UploadBatchRequest uploads, ByteBufAllocator buffers) {
    ByteBuf buffer =
        buffers.buffer(uploads.calls().stream().mapToInt(call -> call.body().length + 256).sum());
    OutputStream out = new ByteBufOutputStream(buffer);
    SmileMessageCodec.SMILE.writeValue(out, uploads);
    return buffer;
  }
}
