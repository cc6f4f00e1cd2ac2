package dev.tendril.query.tasks;

import com.google.common.collect.Streams;
import dev.tendril.api.ApiException;
import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.PushdownPlanner;
import dev.tendril.dpl.pushdown.TaskStreamCodec;
import dev.tendril.dpl.pushdown.TaskStreamSession;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.Point;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.query.frames.AgentQueryTaskAssigner;
import dev.tendril.query.watchdogs.ActiveWatchdogReader;
import dev.tendril.web.NonBlockingResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/**
 * Streams tasks (rules on which readings to send) to this instance's agents, from one thread. While
 * planning fails it sends nothing, and the agents fall back to uploading every reading.
 */
@Component
final class AgentTaskStreamer {
  private static final int MOST_PER_KEY = 500;
  private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);

  private static final class AgentConnection {
    final ApiCaller caller;
    final String agent;
    final TaskStreamSession session;
    final NonBlockingResponse response = new NonBlockingResponse();
    volatile boolean closed;
    Instant checkDue = Instant.MIN;
    Instant entryDue = Instant.MIN;

    AgentConnection(ApiCaller caller, String agent, TaskStreamSession session) {
      this.caller = caller;
      this.agent = agent;
      this.session = session;
    }
  }

  private final Queue<AgentConnection> connections = new ConcurrentLinkedQueue<>();
  private final Supplier<TaskPlanUpdater> fresh;
  private final AgentQueryTaskAssigner uploads;
  private final IngestSourceCache sources;
  private final SiteSourceGrantCache siteSources;
  private final LifelogReader log;
  private final ConnectedAgentRegistry registry;
  private final Clock clock;
  private final PeriodicTask round;
  private @Nullable TaskPlanUpdater planning;

  AgentTaskStreamer(
      IngestSourceCache sources,
      ActiveWatchdogReader demands,
      LifelogReader log,
      ChangeFeed feed,
      AgentQueryTaskAssigner uploads,
      SiteSourceGrantCache siteSources,
      ConnectedAgentRegistry registry,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.sources = sources;
    this.uploads = uploads;
    this.siteSources = siteSources;
    this.log = log;
    this.registry = registry;
    this.clock = clock;
    fresh = () -> new TaskPlanUpdater(sources, demands, log, feed);
    round = scheduler.every(Duration.ofMillis(100), "tasks", this::runRound);
  }

  void connect(
      ApiCaller caller,
      String agent,
      AgentSensorAreas coverage,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    long open = connections.stream().filter(other -> other.caller.id().equals(caller.id())).count();
    if (open >= MOST_PER_KEY) {
      throw new ApiException(
          429, "A key may serve %d agents at once. Make another.".formatted(MOST_PER_KEY));
    }
    var call = new AgentConnection(caller, agent, new TaskStreamSession(coverage, clock.instant()));
    response.setHeader(HttpHeaders.CONTENT_ENCODING, "gzip");
    connections.add(call);
    call.response.open(request, round::wakeUp, () -> call.closed = true);
  }

  /** Closes the streams at shutdown, so that the agents reconnect to another instance at once. */
  @EventListener(ContextClosedEvent.class)
  void disconnectAll() {
    connections.forEach(call -> call.response.close());
  }

  private void runRound() {
    Instant now = clock.instant();
    connections.removeIf(call -> (call.closed || call.session.expired(now)) && disconnect(call));
    if (connections.isEmpty()) {
      planning = null;
      return;
    }
    TaskPlanUpdater current = planning == null ? fresh.get() : planning;
    planning = null;
    current.catchUp(now);
    planning = current;
    Predicate<AgentSensorAreas> changes = current.planner.takeChanges();
    connections.forEach(call -> call.session.noteChanges(changes));
    List<ConnectedAgentRegistry.Entry> entries = new ArrayList<>();
    try {
      FailureTolerantLoop.forEach(
          connections,
          call -> {
            if (call.response.ready()) {
              serve(call, current.planner, now);
              if (now.isAfter(call.entryDue)) {
                call.entryDue = now.plus(TaskStreamCodec.KEEP_ALIVE);
                entries.add(ConnectedAgentRegistry.Entry.of(call.caller, call.agent, call.session));
              }
            }
          });
    } finally {
      registry.save(entries);
    }
  }

  private void serve(AgentConnection call, PushdownPlanner planner, Instant now) {
    if (now.isAfter(call.checkDue)) {
      List<ReadingSource> holdable = sources.holdable();
      call.session.setSources(siteSources.of(call.caller, holdable), uploads.of(call.caller));
      call.session.verifyAreas(() -> sitePositions(call.caller, holdable));
      call.checkDue = now.plus(BETWEEN_CHECKS);
    }
    byte[] bytes = call.session.next(planner, now);
    if (bytes.length > 0 && !call.response.write(bytes)) {
      call.closed = true;
    }
  }

  /** The positions of these sources' subjects whose newest reading came through the site. */
  private List<Point> sitePositions(ApiCaller agent, List<ReadingSource> holdable) {
    return log.snapshot(
        snapshot ->
            holdable.stream()
                .map(source -> snapshot.catalog().storedName(source.type()))
                .distinct()
                .map(type -> snapshot.states().relayedBy(agent.home(), type))
                .flatMap(relayed -> Streams.stream(CurrentStates.statesOf(relayed)))
                .flatMap(state -> state.values().points().stream())
                .toList());
  }

  private static boolean disconnect(AgentConnection call) {
    call.response.close();
    call.session.close();
    return true;
  }
}
