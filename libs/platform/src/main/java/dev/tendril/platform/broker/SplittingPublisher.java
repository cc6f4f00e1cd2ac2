package dev.tendril.platform.broker;

import dev.tendril.model.events.SmileMessageCodec;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** Publishes a message, splitting it if it exceeds 2 MiB or the broker's size limit. */
@Component
final class SplittingPublisher {
  /** Far below RabbitMQ 4's limit of 16 MiB, since each consumer holds many messages at once. */
  static final int SPLIT_BYTES = 2 << 20;

  private final BrokerPublisher publisher;

  /** Lowered to the broker's limit after a refusal, since each refusal closes a channel. */
  private volatile int splitBytes = SPLIT_BYTES;

  SplittingPublisher(BrokerPublisher publisher) {
    this.publisher = publisher;
  }

  CompletableFuture<Void> send(DurableQueue<?> queue, Object message) {
    List<?> halves = MessageSplitter.halves(message);
    CappedBuffer body = new CappedBuffer(halves.isEmpty() ? Integer.MAX_VALUE : splitBytes);
    SmileMessageCodec.SMILE.writeValue(body, message);
    if (body.overflowed) {
      return sendInOrder(queue, halves);
    }
    return publisher
        .send(queue, body.toByteArray())
        .exceptionallyCompose(
            failure -> {
              if (!(failure.getCause() instanceof MessageTooLargeException refusal)) {
                return CompletableFuture.failedFuture(failure);
              }
              splitBytes = (int) Math.min(SPLIT_BYTES, refusal.limit());
              return halves.isEmpty()
                  ? sendSubstitute(queue, message, refusal)
                  : sendInOrder(queue, halves);
            });
  }

  private CompletableFuture<Void> sendInOrder(DurableQueue<?> queue, List<?> halves) {
    return send(queue, halves.get(0)).thenCompose(confirmed -> send(queue, halves.get(1)));
  }

  private CompletableFuture<Void> sendSubstitute(
      DurableQueue<?> queue, Object message, MessageTooLargeException refusal) {
    return MessageSplitter.substitute(message, refusal.getMessage())
        .map(
            substitute ->
                publisher.send(queue, SmileMessageCodec.SMILE.writeValueAsBytes(substitute)))
        .orElseGet(() -> CompletableFuture.failedFuture(refusal.of(message)));
  }

  /** Discards bytes past its cap: readings that share one long string can encode to gigabytes. */
  private static final class CappedBuffer extends ByteArrayOutputStream {
    private final int cap;
    private boolean overflowed;

    CappedBuffer(int cap) {
      this.cap = cap;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      overflowed |= length > cap - count;
      if (!overflowed) {
        super.write(bytes, offset, length);
      }
    }
  }
}
