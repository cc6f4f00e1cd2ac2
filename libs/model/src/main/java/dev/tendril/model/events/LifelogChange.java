package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One entry in the log of changes to stored readings. Names keep their stored letter case. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
@JsonSubTypes({
  @JsonSubTypes.Type(value = LifelogChange.Added.class, name = "added"),
  @JsonSubTypes.Type(value = LifelogChange.AddedBatch.class, name = "batch"),
  @JsonSubTypes.Type(value = LifelogChange.Revised.class, name = "revised"),
  @JsonSubTypes.Type(value = LifelogChange.StateReplaced.class, name = "restated"),
  @JsonSubTypes.Type(value = LifelogChange.Purged.class, name = "purged"),
  @JsonSubTypes.Type(value = LifelogChange.CustodyChanged.class, name = "marked"),
  @JsonSubTypes.Type(value = LifelogChange.Ticked.class, name = "ticked")
})
public sealed interface LifelogChange {
  /** A change to a subject's readings or state. */
  sealed interface OfSubject extends LifelogChange {
    SubjectId subject();
  }

  /** A reading was stored. {@code custody} says which agents now relay the subject's readings. */
  record Added(
      SubjectId subject,
      String source,
      Instant time,
      Instant received,
      ItemValues values,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SubjectRelayState custody)
      implements OfSubject {

    public Added(
        SubjectId subject, String source, Instant time, Instant received, ItemValues values) {
      this(subject, source, time, received, values, null);
    }
  }

  /**
   * One or more readings of one source were stored. It stands for an {@link Added} for each row.
   *
   * @param runs cover all rows, in order
   * @param custody by row, which agents relay the subject after that reading; absent if none does
   */
  record AddedBatch(
      String type,
      String source,
      ReadingColumns readings,
      List<Run> runs,
      Map<Integer, SubjectRelayState> custody)
      implements LifelogChange {

    /**
     * Consecutive rows that the hub received together.
     *
     * @param end the row after the run's last
     * @param algorithm the version of the filter algorithm that was applied; 0 for none
     */
    public record Run(int end, Instant received, int algorithm) {}

    public AddedBatch {
      if (readings.isEmpty() || runs.get(runs.size() - 1).end() != readings.size()) {
        throw new IllegalArgumentException("A batch needs readings, and runs that cover them.");
      }
    }

    /** The same batch with only its bytes in memory, until it is read again. */
    AddedBatch undecoded() {
      return new AddedBatch(type, source, ReadingColumns.decode(readings.encoded()), runs, custody);
    }

    public Instant received(int row) {
      return run(row).received();
    }

    public int algorithm(int row) {
      return run(row).algorithm();
    }

    public @Nullable SubjectRelayState custodyAfter(int row) {
      return custody.isEmpty() ? null : custody.get(row);
    }

    public Added added(int row) {
      return new Added(
          new SubjectId(type, readings.subject(row)),
          source,
          readings.time(row),
          received(row),
          readings.values(row),
          custodyAfter(row));
    }

    private Run run(int row) {
      int low = 0;
      for (int high = runs.size() - 1; low < high; ) {
        int middle = (low + high) >>> 1;
        if (runs.get(middle).end() <= row) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return runs.get(low);
    }
  }

  /** A duplicate reading changed which agents relay the subject, or what they withhold. */
  record CustodyChanged(SubjectId subject, @Nullable SubjectRelayState custody)
      implements LifelogChange {}

  /**
   * A stored reading was corrected, erased ({@code after} is null) or restored ({@code before} is
   * null). If that changes current state, a {@link StateReplaced} follows.
   *
   * @param expired whether its source's retention deleted it
   */
  record Revised(
      SubjectId subject,
      String source,
      Instant time,
      @Nullable ItemValues before,
      @Nullable ItemValues after,
      boolean expired)
      implements OfSubject {

    public Revised(
        SubjectId subject,
        String source,
        Instant time,
        @Nullable ItemValues before,
        @Nullable ItemValues after) {
      this(subject, source, time, before, after, false);
    }
  }

  /** The subject's current state was recomputed; null if the subject has no reading left. */
  record StateReplaced(SubjectId subject, @Nullable SubjectState state) implements OfSubject {}

  /**
   * The subject and its history were deleted, with no {@link Revised} for each reading. The subject
   * may be one that never had a reading.
   */
  record Purged(SubjectId subject) implements OfSubject {}

  /**
   * A clock tick, which drives the timers of standing queries.
   *
   * @param at the hub's time; no reading that arrived before it is still queued, except as below
   * @param elapsed the time since the previous tick, not counting outages
   * @param stalled the types that this tick does not apply to, because their sources were not
   *     checked for a backlog. A tick of 0.1.0 also lists here the types that have one.
   * @param backlogs the sources that have a backlog, each with its type
   */
  record Ticked(Instant at, Duration elapsed, Set<String> stalled, Map<String, String> backlogs)
      implements LifelogChange {

    public Ticked(
        Instant at, Duration elapsed, Set<String> stalled, @Nullable Map<String, String> backlogs) {
      this.at = at;
      this.elapsed = elapsed;
      this.stalled = stalled;
      this.backlogs = backlogs == null ? Map.of() : backlogs;
    }

    public Ticked(Instant at, Duration elapsed, Set<String> stalled) {
      this(at, elapsed, stalled, Map.of());
    }
  }
}
