package dev.tendril.lifelog.journal;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import org.jspecify.annotations.Nullable;

/** A subject as the writer holds it. Only {@link Subjects} changes it. */
public final class Subject {
  private final long key;
  private final SubjectId id;
  private @Nullable SubjectState state;

  Subject(long key, SubjectId id, @Nullable SubjectState state) {
    this.key = key;
    this.id = id;
    this.state = state;
  }

  /** What its readings are filed under. */
  public long key() {
    return key;
  }

  public SubjectId id() {
    return id;
  }

  /** Null while it has no reading on view. */
  public @Nullable SubjectState state() {
    return state;
  }

  void state(@Nullable SubjectState next) {
    state = next;
  }
}
