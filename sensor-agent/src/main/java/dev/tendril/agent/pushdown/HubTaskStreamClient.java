package dev.tendril.agent.pushdown;

import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentPeriodicScheduler.PeriodicTask;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.dpl.pushdown.ReadingHoldBackGate;
import dev.tendril.dpl.pushdown.TaskAssignment;
import dev.tendril.dpl.pushdown.TaskStreamCodec;
import dev.tendril.dpl.pushdown.UploadedTask;
import dev.tendril.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream open on which the hub sends tasks: the filters and queries this agent must run.
 */
public final class HubTaskStreamClient implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final String agentId;
  private final AgentStatusRegistry status;
  private final AgentHubClient hub;
  private final PushdownFilterStage pushdown;
  private final PeriodicTask connecting;
  private final List<Consumer<List<UploadedTask>>> listeners = new CopyOnWriteArrayList<>();
  private volatile @Nullable OpenStream call;
  private @Nullable List<UploadedTask> uploads;

  public HubTaskStreamClient(
      String agentId,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentHubClient hub,
      PushdownFilterStage pushdown) {
    this.agentId = agentId;
    this.status = status;
    this.hub = hub;
    this.pushdown = pushdown;
    connecting = scheduler.every(PAUSE, "task feed", this::ensureConnected);
    scheduler.every(Duration.ofMillis(250), "heartbeats", pushdown::tick);
  }

  /** Adds a listener, which gets all of the hub's queries at first and after each change. */
  public void onUploads(Consumer<List<UploadedTask>> runner) {
    listeners.add(runner);
  }

  /** Disconnects, and queues for the hub the readings that filters were holding in memory. */
  @Override
  public void close() {
    disconnect();
    pushdown.dropTasks();
  }

  private void ensureConnected() {
    OpenStream open = call;
    if (open != null && !open.ended && !open.silent() && !pushdown.outgrew(open.coverage)) {
      return;
    }
    AgentSensorAreas coverage = pushdown.coverage();
    try {
      var request = hub.call("POST", "/v1/agents/tasks?agent=%s", agentId).json(coverage).gzip();
      InputStream body = request.within(ReadingHoldBackGate.LEASE).open();
      disconnect();
      OpenStream next = new OpenStream(coverage, body);
      call = next;
      Thread listening = new Thread(next::listen, "tasks");
      listening.setDaemon(true);
      listening.start();
    } catch (RuntimeException | Error e) {
      disconnect();
      pushdown.dropTasks();
      throw e;
    }
  }

  private synchronized void disconnect() {
    OpenStream open = call;
    call = null;
    if (open != null) {
      IOUtils.closeQuietly(open.body);
    }
  }

  /** Synchronized, so that a late event from a replaced stream cannot overwrite newer tasks. */
  private synchronized void take(OpenStream from, @Nullable TaskAssignment assignment) {
    if (from != call) {
      return;
    }
    if (assignment == null) {
      pushdown.renewLease();
      return;
    }
    pushdown.assign(assignment, from.coverage);
    if (!assignment.uploads().equals(uploads)) {
      listeners.forEach(runner -> runner.accept(assignment.uploads()));
      uploads = assignment.uploads();
    }
    status.clearFault("tasks");
  }

  /** One streaming response. It is read on its own thread, since its reads have no timeout. */
  private final class OpenStream {
    final AgentSensorAreas coverage;
    final InputStream body;
    volatile boolean ended;
    private volatile long heard = System.nanoTime();

    OpenStream(AgentSensorAreas coverage, InputStream body) {
      this.coverage = coverage;
      this.body = body;
    }

    boolean silent() {
      return System.nanoTime() - heard > ReadingHoldBackGate.LEASE.toNanos();
    }

    void listen() {
      long began = heard;
      try (TaskStreamCodec.Reader events = new TaskStreamCodec.Reader(body)) {
        while (events.next(assignment -> take(this, assignment))) {
          heard = System.nanoTime();
          take(this, null);
        }
      } catch (IOException broken) {
        // Reconnecting will show whether the hub is unreachable.
      } catch (RuntimeException e) {
        if (this == call) {
          status.counter("pushdown.brokenTasks").add(e instanceof BadInputException ? 1 : 0);
          status.fault("tasks", e);
          pushdown.dropTasks();
        }
      } finally {
        ended = true;
        if (this == call && System.nanoTime() - began > PAUSE.toNanos()) {
          connecting.wakeUp();
        }
      }
    }
  }
}
