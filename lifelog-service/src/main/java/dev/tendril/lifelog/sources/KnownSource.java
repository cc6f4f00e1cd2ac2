package dev.tendril.lifelog.sources;

import dev.tendril.model.Source;
import java.time.Duration;
import java.time.Instant;

/** A source, with the number that its readings carry in place of its name. */
public record KnownSource(int key, Source definition) {
  /** The time of the oldest reading that its retention keeps. */
  public Instant oldestKept(Instant now) {
    Duration retention = definition.retention();
    return retention == null ? Instant.MIN : now.minus(retention);
  }
}
