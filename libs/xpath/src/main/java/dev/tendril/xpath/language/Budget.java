package dev.tendril.xpath.language;

import java.time.Duration;

/** What one query may still spend. It belongs to one thread. */
public final class Budget {
  private static final long NODES = 5_000_000;
  private static final long CHARACTERS = 50_000_000;

  /** Smaller sets and strings are free: a query is too short to hold many of them at once. */
  private static final int SMALL = 4_096;

  private final Duration limit;
  private final long deadline;
  private long work;
  private long nodes;
  private long characters;

  public Budget(Duration limit) {
    this.limit = limit;
    deadline = System.nanoTime() + limit.toNanos();
  }

  public Duration limit() {
    return limit;
  }

  /** Counts work, in units of about one node, and now and then looks at the clock. */
  public void spend(long units) {
    work += units;
    if (work > SMALL) {
      work = 0;
      if (System.nanoTime() - deadline > 0) {
        throw Stopped.pastTime(limit);
      }
    }
  }

  /** Refuses a node-set under construction that there is no room for. */
  void fitNodes(int count) {
    if (count > SMALL && nodes + count > NODES) {
      throw Stopped.past("5,000,000 nodes in its steps");
    }
  }

  void keepNodes(int count) {
    fitNodes(count);
    nodes += count > SMALL ? count : 0;
  }

  /** Refuses a string under construction that there is no room for. */
  void fitText(long length) {
    if (length > SMALL && characters + length > CHARACTERS) {
      throw Stopped.past("50,000,000 characters of text");
    }
  }

  void keepText(int length) {
    fitText(length);
    characters += length > SMALL ? length : 0;
    spend(length / 16);
  }
}
