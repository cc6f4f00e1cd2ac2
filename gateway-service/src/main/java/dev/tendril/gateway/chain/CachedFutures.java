package dev.tendril.gateway.chain;

import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/** Adapts the futures of caches, which are nearly always complete, to Reactor. */
public final class CachedFutures {
  private CachedFutures() {}

  /** Reactor's {@code flatMap} adds no operator to a value that is already known. */
  public static <T> Mono<T> toMono(CompletableFuture<T> future) {
    return future.isDone() && !future.isCompletedExceptionally()
        ? Mono.just(future.join())
        : Mono.fromFuture(future);
  }
}
