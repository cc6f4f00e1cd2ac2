package dev.tendril.platform;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * A cache of definitions that a write can outwait. No copy is used for longer than a short lease,
 * so a writer that commits and then calls {@link #outlast} knows that every instance has the new
 * definition, without knowing who they are. Absence is never cached.
 *
 * <p>While the owner is out of reach the last copy serves on: an outage of the database must not
 * stop uploads, and nothing can be redefined during one.
 */
public final class Leased<K, V> {
  private static final long LEASE = Duration.ofMillis(200).toNanos();
  private static final long PATIENCE_SECONDS = 5;

  /** How long after a failure an expired copy is served without waiting for the owner. */
  private static final long DOUBT = Duration.ofSeconds(6).toNanos();

  private record Copy<V>(V value, long since) {}

  private record Load<V>(CompletableFuture<Optional<V>> result, long since) {}

  private final Function<K, Optional<V>> owner;
  private final Cache<K, Copy<V>> copies = Caffeine.newBuilder().maximumSize(100_000).build();
  private final Map<K, Load<V>> loads = new ConcurrentHashMap<>();
  private final Executor loaders = loaders();
  private volatile long lastFailure = System.nanoTime() - DOUBT;

  public Leased(Function<K, Optional<V>> owner) {
    this.owner = owner;
  }

  /** Returns once every copy made before this call has expired. */
  public static void outlast() {
    try {
      TimeUnit.NANOSECONDS.sleep(LEASE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public Optional<V> get(K key) {
    return Futures.await(lookUp(key));
  }

  /** The same as {@link #get}, for a thread that must not block. */
  public CompletableFuture<Optional<V>> lookUp(K key) {
    Copy<V> copy = copies.getIfPresent(key);
    if (copy == null) {
      return load(key).result().copy();
    }
    long age = System.nanoTime() - copy.since();
    Optional<V> last = Optional.of(copy.value());
    if (age < LEASE / 2) {
      return CompletableFuture.completedFuture(last);
    }
    // Renewing at half time means that a busy definition never makes a request wait.
    Load<V> renewal = load(key);
    if (age < LEASE || outOfReach()) {
      return CompletableFuture.completedFuture(last);
    }
    return renewal
        .result()
        .copy()
        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .exceptionally(
            failure -> {
              lastFailure = System.nanoTime();
              return last;
            });
  }

  /** The last copy however old, for a caller that has its own proof that it still holds. */
  public Optional<V> last(K key) {
    return Optional.ofNullable(copies.getIfPresent(key)).map(Copy::value);
  }

  /** Drops a copy that is known to be outdated, so that an outage cannot prolong it. */
  public void forget(K key) {
    copies.invalidate(key);
  }

  private boolean outOfReach() {
    return System.nanoTime() - lastFailure < DOUBT;
  }

  private Load<V> load(K key) {
    long now = System.nanoTime();
    Load<V> fresh = new Load<>(new CompletableFuture<>(), now);
    Load<V> load =
        loads.merge(
            key, fresh, (old, next) -> outOfReach() || now - old.since() < LEASE ? old : next);
    if (load.equals(fresh)) {
      try {
        loaders.execute(() -> run(key, load));
      } catch (RuntimeException full) {
        loads.remove(key, load);
        load.result().completeExceptionally(new Outage("Too many look-ups are waiting.", full));
      }
    }
    return load;
  }

  private void run(K key, Load<V> load) {
    try {
      Optional<V> found = owner.apply(key);
      copies
          .asMap()
          .compute(
              key,
              (same, held) ->
                  held != null && held.since() - load.since() > 0
                      ? held
                      : found.map(value -> new Copy<>(value, load.since())).orElse(null));
      lastFailure = System.nanoTime() - DOUBT;
      loads.remove(key, load);
      load.result().complete(found);
    } catch (RuntimeException e) {
      lastFailure = System.nanoTime();
      loads.remove(key, load);
      load.result().completeExceptionally(e);
    }
  }

  private static Executor loaders() {
    CustomizableThreadFactory threads = new CustomizableThreadFactory("lease-");
    threads.setDaemon(true);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            4, 4, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(10_000), threads);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
