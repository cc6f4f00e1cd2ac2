package dev.tendril.platform;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/**
 * Periodic work. Each chore has a thread, so one that waits for the database delays no other. They
 * begin once the service's beans are all built, and a failed run is simply followed by the next.
 */
@Component
public final class Chores implements SmartLifecycle {
  private static final Logger log = LoggerFactory.getLogger(Chores.class);

  private final String service;
  private final List<Chore> chores = new CopyOnWriteArrayList<>();
  private volatile boolean running;

  Chores(Settings settings) {
    service = settings.component().toString();
  }

  /** Runs the work at the start, and again each time the pause has passed. */
  public synchronized Chore every(Duration pause, String name, Runnable work) {
    Chore chore = new Chore(service + "-" + name, pause, work);
    chores.add(chore);
    if (running) {
      chore.thread.start();
    }
    return chore;
  }

  @Override
  public synchronized void start() {
    running = true;
    chores.forEach(chore -> chore.thread.start());
  }

  @Override
  public synchronized void stop() {
    running = false;
    chores.forEach(Chore::cancel);
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** One piece of periodic work. */
  public final class Chore {
    private final Semaphore asked = new Semaphore(0);
    private final Thread thread;
    private volatile boolean cancelled;

    private Chore(String name, Duration pause, Runnable work) {
      thread = new Thread(() -> repeat(pause, work), name);
      thread.setDaemon(true);
    }

    /** Cuts the present pause short, or the next one if the chore is at work. */
    public void soon() {
      asked.release();
    }

    public void cancel() {
      cancelled = true;
      chores.remove(this);
      thread.interrupt();
    }

    private void repeat(Duration pause, Runnable work) {
      boolean failing = false;
      while (!cancelled) {
        try {
          asked.drainPermits();
          work.run();
          failing = false;
        } catch (RuntimeException e) {
          if (!failing && !cancelled) {
            Outage.log(log, thread.getName(), e);
          }
          failing = true;
        }
        try {
          asked.tryAcquire(pause.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          return;
        }
      }
    }
  }
}
