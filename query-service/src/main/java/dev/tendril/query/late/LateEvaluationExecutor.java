package dev.tendril.query.late;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.history.LifelogReader;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.stereotype.Component;

/**
 * Evaluates the readings that arrived after newer ones, for the whole instance. It has a thread of
 * its own, so live alerts do not wait.
 */
@Component
public final class LateEvaluationExecutor implements AutoCloseable {
  private final LifelogReader lifelog;
  private final Clock clock;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("late-readings").setDaemon(true).build());

  public LateEvaluationExecutor(LifelogReader lifelog, Clock clock) {
    this.lifelog = lifelog;
    this.clock = clock;
  }

  CompletableFuture<List<SubscriberNotice>> submit(LateEvaluation evaluation) {
    return CompletableFuture.supplyAsync(
        () -> lifelog.snapshot(snapshot -> evaluation.run(snapshot, clock.instant())), thread);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
