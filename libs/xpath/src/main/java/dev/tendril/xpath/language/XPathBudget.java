package dev.tendril.xpath.language;

import java.time.Duration;

/** Enforces one XPath query's limits on time, nodes and text. It is not thread-safe. */
public final class XPathBudget {
  private static final long NODES = 5_000_000;
  private static final long CHARACTERS = 50_000_000;

  /** Node-sets and strings up to this size are not counted: a query cannot hold many at once. */
  private static final int SMALL = 4_096;

  private final Duration limit;
  private final long deadline;
  private long work;
  private long spent;
  private long nodes;
  private long characters;

  public XPathBudget(Duration limit) {
    this.limit = limit;
    deadline = System.nanoTime() + limit.toNanos();
  }

  public Duration limit() {
    return limit;
  }

  /** Counts work, about one unit per node, and checks the deadline every few thousand units. */
  public void spend(long units) {
    work += units;
    spent += units;
    if (work > SMALL) {
      work = 0;
      if (System.nanoTime() - deadline > 0) {
        throw XPathLimitException.pastTime(limit);
      }
    }
  }

  /** The units of work so far. */
  public long spent() {
    return spent;
  }

  /** Throws if a node-set being built would take the query past its node limit. */
  void checkNodes(int count) {
    if (count > SMALL && nodes + count > NODES) {
      throw XPathLimitException.past("5,000,000 nodes in its steps");
    }
  }

  void chargeNodes(int count) {
    checkNodes(count);
    nodes += count > SMALL ? count : 0;
  }

  /** Throws if a string being built would take the query past its text limit. */
  void checkText(long length) {
    if (length > SMALL && characters + length > CHARACTERS) {
      throw XPathLimitException.past("50,000,000 characters of text");
    }
  }

  void chargeText(int length) {
    checkText(length);
    characters += length > SMALL ? length : 0;
    spend(length / 16);
  }
}
