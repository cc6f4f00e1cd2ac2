package dev.tendril.agent.watchdogs;

import dev.tendril.model.Catalog;
import dev.tendril.model.Items;
import dev.tendril.model.SubjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;

/** Keeps the subjects within a share of the heap. */
final class Room {
  /** What an engine spends on a subject, in bytes. */
  private static final int IN_AN_ENGINE = 250;

  private static final Duration LONG_GONE = Duration.ofHours(1);

  private final long bytes;
  private long used;

  Room(long bytes) {
    this.bytes = bytes;
  }

  boolean full() {
    return used > bytes;
  }

  void measure(Subjects subjects, Kennel kennel) {
    long states = subjects.all().stream().mapToLong(it -> Known.weight(it.state.values())).sum();
    used = states + kennel.load() * IN_AN_ENGINE;
  }

  /** Takes room for a new subject, as if every engine read it, until the next measuring. */
  boolean take(Items values, Kennel kennel) {
    used += Known.weight(values) + (long) kennel.watchdogs() * IN_AN_ENGINE;
    return !full();
  }

  /** The subjects that can go: those that no query reads, and those that have long been stale. */
  static Predicate<Known> spare(Orders orders, Instant now) {
    Predicate<SubjectId> read = orders.read();
    Catalog catalog = orders.rules().catalog();
    return subject ->
        !read.test(subject.id())
            || catalog
                .fresh(subject.id().type())
                .filter(it -> subject.state.received().plus(it).plus(LONG_GONE).isBefore(now))
                .isPresent();
  }
}
