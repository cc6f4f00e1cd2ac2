package dev.tendril.model;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Work that a thread of its own does again after each pause, on the hub or on an agent. */
public abstract class Repetition {
  protected final Thread thread;
  private final Semaphore asked = new Semaphore(0);
  private final Runnable work;
  private volatile boolean cancelled;

  protected Repetition(String name, Duration pause, Runnable work) {
    this.work = work;
    thread = new Thread(() -> repeat(pause), name);
    thread.setDaemon(true);
  }

  /** Cuts the present pause short, or the next one if it is at work. */
  public void soon() {
    if (asked.availablePermits() == 0) {
      asked.release();
    }
  }

  public void cancel() {
    cancelled = true;
    thread.interrupt();
  }

  protected abstract void succeeded();

  /** Not called for a run that {@link #cancel} has broken off. */
  protected abstract void failed(RuntimeException cause);

  private void repeat(Duration pause) {
    while (!cancelled) {
      try {
        asked.drainPermits();
        work.run();
        succeeded();
      } catch (RuntimeException e) {
        if (!cancelled) {
          failed(e);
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
