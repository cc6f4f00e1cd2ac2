package dev.tendril.lifelog.journal;

import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A subject in the writer's cache. It shows each change of the open transaction at once. */
public final class CachedSubject {
  private StoredSubject current;

  CachedSubject(StoredSubject loaded) {
    current = loaded;
  }

  /** The primary key, by which corrections and erasures refer to the subject. */
  public long key() {
    return current.key();
  }

  public SubjectId id() {
    return current.id();
  }

  /** Null if the subject has no readings, or only erased ones. */
  public @Nullable SubjectState state() {
    return current.state();
  }

  public @Nullable SubjectRelayState custody() {
    return current.custody();
  }

  public @Nullable Instant outOfServiceSince() {
    return current.outOfServiceSince();
  }

  /** No reading, erased or not, is dated before this; microseconds since 1970. */
  public long earliest() {
    return current.earliest();
  }

  /** No reading is dated after this; less than {@link #earliest} if there has been none. */
  public long latest() {
    return current.latest();
  }

  public StoredSubject current() {
    return current;
  }

  void replace(StoredSubject next) {
    current = next;
  }
}
