package dev.tendril.lifelog.journal;

import dev.tendril.model.HubComponent;
import dev.tendril.model.events.ChangeLogProgress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Tracks how far each consumer of the change log (a follower) has read, from their broadcasts. */
@Component
public final class ChangeLogConsumerTracker {
  /** A follower silent for this long counts as down. It catches up from the stored log later. */
  private static final long SILENCE = Duration.ofSeconds(5).toNanos();

  private record LastProgress(ChangeLogProgress progress, long at) {}

  record Position(long number) {}

  interface LogPositionClient {
    @GetExchange("http://{service}/internal/log-position")
    Position of(@PathVariable HubComponent service);
  }

  private final LogPositionClient positions;
  private final Map<String, LastProgress> heard = new HashMap<>();

  ChangeLogConsumerTracker(HttpServiceProxyFactory clients) {
    positions = clients.createClient(LogPositionClient.class);
  }

  @Bean
  Consumer<ChangeLogProgress> followerProgress() {
    return this::hear;
  }

  /** The subject types that some follower's standing queries with timers read. */
  public synchronized Set<String> timedTypes() {
    return live().flatMap(progress -> progress.timedTypes().stream()).collect(Collectors.toSet());
  }

  /** Waits until every running follower has handled the number, but no longer than the limit. */
  public synchronized void awaitHandled(long number, Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (deadline - System.nanoTime() > 0
        && live().anyMatch(progress -> progress.handled() < number)) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** The log number that all followers have committed, and will not reread even after a crash. */
  public long stored() {
    long view = positions.of(HubComponent.VIEW).number();
    return Math.min(view, positions.of(HubComponent.QUERY).number());
  }

  private synchronized void hear(ChangeLogProgress progress) {
    heard.put(progress.follower(), new LastProgress(progress, System.nanoTime()));
    notifyAll();
  }

  private Stream<ChangeLogProgress> live() {
    heard.values().removeIf(follower -> System.nanoTime() - follower.at() > SILENCE);
    return heard.values().stream().map(LastProgress::progress);
  }
}
