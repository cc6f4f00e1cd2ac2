package dev.tendril.agent.running;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Periodic work, each on its own thread. A run that throws is a fault until a later one ends well.
 */
public final class Chores implements Part {
  private static final Duration LAST_WORDS = Duration.ofSeconds(2);

  private final Status status;
  private final List<Chore> chores = new CopyOnWriteArrayList<>();
  private boolean running;

  public Chores(Status status) {
    this.status = status;
  }

  /** Runs the work at the start, and again each time the pause has passed. */
  public synchronized Chore every(Duration pause, String name, Runnable work) {
    Chore chore = new Chore(name, pause, work);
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

  /** Interrupts them all, and waits a little for them to end. */
  @Override
  public void close() {
    List<Chore> all;
    synchronized (this) {
      running = false;
      all = List.copyOf(chores);
    }
    all.forEach(Chore::cancel);
    long deadline = System.nanoTime() + LAST_WORDS.toNanos();
    for (Chore chore : all) {
      Uninterruptibles.joinUninterruptibly(
          chore.thread, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  /** One piece of periodic work. */
  public final class Chore {
    private final Semaphore asked = new Semaphore(0);
    private final Thread thread;
    private volatile boolean cancelled;

    private Chore(String name, Duration pause, Runnable work) {
      thread = new Thread(() -> repeat(name, pause, work), name);
      thread.setDaemon(true);
    }

    /** Cuts the present pause short, or the next one if the chore is at work. */
    public void soon() {
      if (asked.availablePermits() == 0) {
        asked.release();
      }
    }

    public void cancel() {
      cancelled = true;
      chores.remove(this);
      thread.interrupt();
    }

    private void repeat(String name, Duration pause, Runnable work) {
      while (!cancelled) {
        try {
          asked.drainPermits();
          work.run();
          status.mended(name);
        } catch (Unreachable e) {
          // Hub reports that once, for all who call it.
        } catch (RuntimeException e) {
          if (!cancelled) {
            status.fault(name, e);
          }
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
