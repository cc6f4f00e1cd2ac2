package dev.tendril.model.events;

import java.time.Instant;
import java.util.List;

/** What one transaction of the lifelog changed. Numbers start at 1 and have no gaps. */
public record ChangeSet(long number, Instant committed, List<Change> changes) {
  /** This many readings at once are taken for part of a backlog. */
  public static final int BULK = 400;
}
