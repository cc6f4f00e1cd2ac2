package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.List;

/** Timers in order of due time, then of scheduling. The caller polls it with the current time. */
final class TimerQueue<T> {
  /** A reusable timer for one owner. */
  static class Timer<T> {
    private final T owner;
    private long due = OutageAwareClock.NEVER;
    private long serial;
    private int index;

    Timer(T owner) {
      this.owner = owner;
    }

    private boolean isBefore(Timer<T> other) {
      return due == other.due ? serial < other.serial : due < other.due;
    }
  }

  /** A binary heap. A TreeSet costs 40 bytes a timer, and a PriorityQueue searches to remove. */
  private final List<Timer<T>> heap = new ArrayList<>();

  private long serials;

  /**
   * Schedules the timer, unless it is already due sooner. Nearly every reading postpones a
   * deadline, and one early wake-up costs less than moving the timer each time.
   */
  void wakeBy(Timer<T> timer, long due) {
    if (due < timer.due && due < OutageAwareClock.NEVER / 2) {
      cancel(timer);
      timer.due = due;
      timer.serial = ++serials;
      heap.add(timer);
      sift(timer, heap.size() - 1);
    }
  }

  void cancel(Timer<T> timer) {
    if (timer.due != OutageAwareClock.NEVER) {
      Timer<T> last = heap.remove(heap.size() - 1);
      if (timer.index < heap.size()) {
        sift(last, timer.index);
      }
      timer.due = OutageAwareClock.NEVER;
    }
  }

  long firstDue() {
    return heap.isEmpty() ? OutageAwareClock.NEVER : heap.get(0).due;
  }

  List<T> takeDue(long now) {
    List<T> due = new ArrayList<>();
    while (firstDue() <= now) {
      Timer<T> timer = heap.get(0);
      cancel(timer);
      due.add(timer.owner);
    }
    return due;
  }

  /** Puts the timer in the heap, moving up or down from a vacant index to where it belongs. */
  private void sift(Timer<T> timer, int vacant) {
    while (vacant > 0 && timer.isBefore(heap.get((vacant - 1) / 2))) {
      vacant = move(heap.get((vacant - 1) / 2), vacant);
    }
    for (int child = 2 * vacant + 1; child < heap.size(); child = 2 * vacant + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
        child++;
      }
      if (timer.isBefore(heap.get(child))) {
        break;
      }
      vacant = move(heap.get(child), vacant);
    }
    move(timer, vacant);
  }

  /** Returns the index that the timer had. */
  private int move(Timer<T> timer, int to) {
    int from = timer.index;
    timer.index = to;
    heap.set(to, timer);
    return from;
  }
}
