package dev.tendril.lifelog.journal;

import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.marks.Custody;
import org.jspecify.annotations.Nullable;

/** A subject as the writer holds it. Only {@link Subjects} changes its state. */
public final class Subject {
  private final long key;
  private final SubjectId id;
  private @Nullable SubjectState state;
  private @Nullable Custody custody;

  /** In microseconds. None of its readings is later, erased ones included. */
  private long latest;

  Subject(
      long key,
      SubjectId id,
      @Nullable SubjectState state,
      @Nullable Custody custody,
      long latest) {
    this.latest = latest;
    this.key = key;
    this.id = id;
    this.state = state;
    this.custody = custody;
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

  public @Nullable Custody custody() {
    return custody;
  }

  /** Notes the time of a reading about to be stored, and tells if it is later than all others. */
  public boolean reach(long micros) {
    boolean later = micros > latest;
    latest = Math.max(latest, micros);
    return later;
  }

  void custody(@Nullable Custody next) {
    custody = next;
  }

  void state(@Nullable SubjectState next) {
    state = next;
  }
}
