package dev.tendril.notification.delivery;

import dev.tendril.notification.inbox.InboxReader;
import dev.tendril.notification.subscriptions.InboxChangeNotifier;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.InboxWaitLimits;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * Serves all of this instance's long polls and event streams from one thread. Changed inboxes are
 * read in one SQL statement, idle listeners cost only a map entry, and slow clients are skipped.
 */
@Component
final class InboxDispatcher {

  /** Limits the notifications in one database read, to bound its memory and time. */
  private static final int MOST_PER_READ = 20_000;

  /** Every inbox is reread this often, to recover from lost wake-ups and to send heartbeats. */
  private static final long SWEEP = Duration.ofSeconds(5).toNanos();

  private final InboxReader inboxes;
  private final SubscriptionStatusReader verdicts;
  private final PeriodicTask task;
  private final Map<UUID, List<WaitingInboxRequest>> listeners = new ConcurrentHashMap<>();

  /** Listeners with changes, served before the periodic sweep. Guarded by {@code this}. */
  private final Set<WaitingInboxRequest> woken = new LinkedHashSet<>();

  private final Set<WaitingInboxRequest> swept = new LinkedHashSet<>();
  private long lastSweep = System.nanoTime();
  private Object known = List.of();

  InboxDispatcher(
      InboxReader inboxes,
      SubscriptionStatusReader verdicts,
      InboxChangeNotifier notifier,
      PeriodicTaskScheduler scheduler,
      MeterRegistry meters) {
    this.inboxes = inboxes;
    this.verdicts = verdicts;
    this.task = scheduler.every(Duration.ofMillis(500), "dispatch", this::dispatch);
    notifier.onWake(ids -> wake(listenersOf(ids)));
    Gauge.builder("tendril.notifications.listeners", () -> listenersOf(listeners.keySet()).size())
        .description("Open long polls and event streams")
        .register(meters);
  }

  /** Registers the listener. Call {@link #wake} to trigger its first read. */
  void add(WaitingInboxRequest listener) {
    listeners.merge(
        listener.query().subscription(),
        List.of(listener),
        (open, added) -> {
          InboxWaitLimits.checkRoomBeside(open.size());
          return Stream.concat(open.stream(), added.stream()).toList();
        });
  }

  void remove(WaitingInboxRequest listener) {
    listeners.computeIfPresent(
        listener.query().subscription(),
        (id, open) -> {
          var rest = open.stream().filter(other -> !other.equals(listener)).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  void wake(List<WaitingInboxRequest> some) {
    if (!some.isEmpty()) {
      synchronized (this) {
        woken.addAll(some);
      }
      task.wakeUp();
    }
  }

  private void dispatch() {
    for (List<WaitingInboxRequest> due = due(); !due.isEmpty(); due = due()) {
      serve(due.stream().filter(WaitingInboxRequest::ready).toList());
    }
  }

  private synchronized List<WaitingInboxRequest> due() {
    Object now = verdicts.conditions();
    boolean changed = !now.equals(known);
    known = now;
    if (changed || System.nanoTime() - lastSweep > SWEEP) {
      lastSweep = System.nanoTime();
      swept.addAll(listenersOf(listeners.keySet()));
    }
    Set<WaitingInboxRequest> due = new LinkedHashSet<>();
    drainInto(woken, due);
    drainInto(swept, due);
    return List.copyOf(due);
  }

  private static void drainInto(Set<WaitingInboxRequest> from, Set<WaitingInboxRequest> to) {
    Iterator<WaitingInboxRequest> line = from.iterator();
    for (int wanted = 0; wanted < MOST_PER_READ && line.hasNext(); ) {
      WaitingInboxRequest next = line.next();
      line.remove();
      to.add(next);
      wanted += next.query().most();
    }
  }

  private void serve(List<WaitingInboxRequest> ready) {
    if (ready.isEmpty()) {
      return;
    }
    List<Optional<InboxContents>> found;
    try {
      found = inboxes.read(ready.stream().map(WaitingInboxRequest::query).toList());
    } catch (RuntimeException e) {
      synchronized (this) {
        woken.addAll(ready);
      }
      List<WaitingInboxRequest> all = listenersOf(listeners.keySet());
      all.stream().filter(WaitingInboxRequest::ready).forEach(WaitingInboxRequest::onOutage);
      throw e;
    }
    List<WaitingInboxRequest> withMore = new ArrayList<>();
    for (int i = 0; i < ready.size(); i++) {
      WaitingInboxRequest listener = ready.get(i);
      Optional<InboxContents> contents = found.get(i);
      if (contents.isEmpty()) {
        listener.onDeleted();
      } else if (listener.onContents(contents.get())) {
        withMore.add(listener);
      }
    }
    wake(withMore);
  }

  private List<WaitingInboxRequest> listenersOf(Collection<UUID> ids) {
    return ids.stream().flatMap(id -> listeners.getOrDefault(id, List.of()).stream()).toList();
  }
}
