package dev.tendril.model.events;

import java.time.Instant;
import java.util.List;

/** The changes to stored readings in one commit. Set numbers start at 1 and have no gaps. */
public record ChangeSet(long number, Instant committed, List<LifelogChange> changes) {
  /** This many readings in one commit are treated as bulk load rather than live traffic. */
  public static final int BULK = 400;
}
