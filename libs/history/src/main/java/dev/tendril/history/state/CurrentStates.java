package dev.tendril.history.state;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.Iterables;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.state.SubjectTableReader.RowCondition;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Reads subjects with their current state, which has every reading committed before the read. Types
 * are given in their stored spelling, and do not include their subtypes.
 */
public final class CurrentStates {
  /**
   * Subjects of one type, by id.
   *
   * @param full whether a limit was reached, so that more may follow
   */
  public record SubjectPage(List<StoredSubject> subjects, boolean full) {
    /** Where the next page starts. Only a full page has one. */
    public String lastId() {
      return subjects.get(subjects.size() - 1).id().id();
    }
  }

  private static final int IDS_AT_ONCE = 2_000;

  private final SubjectTableReader table;
  private final ChangeLogReader log;

  public CurrentStates(JdbcClient db, ChangeLogReader log) {
    this.table = new SubjectTableReader(db, log);
    this.log = log;
  }

  /** The states of those subjects that have one. */
  public static Iterable<SubjectState> statesOf(Iterable<StoredSubject> subjects) {
    return FluentIterable.from(subjects)
        .filter(subject -> subject.state() != null)
        .transform(subject -> Objects.requireNonNull(subject.state()));
  }

  /** A subject's state. Empty if it has no readings, or only erased ones. */
  public Optional<SubjectState> of(SubjectId id) {
    return find(id).map(StoredSubject::state);
  }

  public Optional<StoredSubject> find(SubjectId id) {
    return FluentIterable.from(findEach(List.of(id))).first().toJavaUtil();
  }

  /**
   * Those of the subjects that exist, read about 4 MB at a time. Their types may be in any letter
   * case.
   */
  public Iterable<StoredSubject> findEach(Iterable<SubjectId> ids) {
    return FluentIterable.from(Iterables.partition(ids, IDS_AT_ONCE))
        .transformAndConcat(table::byId);
  }

  /**
   * The next subjects of a type, up to a count and about 4 MB.
   *
   * @param after the last id of the page before, or an empty text
   */
  public SubjectPage page(String type, String after, int limit) {
    return table.page(type, RowCondition.ANY, after, limit);
  }

  /** The states of these types, by type and id, read a page at a time. */
  public Iterable<SubjectState> ofTypes(Collection<String> types) {
    return statesOf(subjects(types));
  }

  /** The subjects of these types, by type and id, read a page at a time. */
  public Iterable<StoredSubject> subjects(Collection<String> types) {
    return FluentIterable.from(types).transformAndConcat(type -> table.all(type, RowCondition.ANY));
  }

  /** The subjects whose newest reading came through the agents of a site. Use it in a snapshot. */
  public Iterable<StoredSubject> relayedBy(String site, String type) {
    Predicate<LifelogChange> hasCustody =
        change -> !(change instanceof LifelogChange.AddedBatch batch && batch.custody().isEmpty());
    return candidates(type, new RowCondition("custody ->> 'site' = ?", site), hasCustody)
        .filter(subject -> site.equals(subject.site()));
  }

  /** The subjects whose newest reading is dated after a time. Use it in a snapshot. */
  public Iterable<StoredSubject> newerThan(Instant time, String type) {
    RowCondition newer = new RowCondition("time > ?", JdbcColumnConverter.timestamp(time));
    return candidates(type, newer, change -> true)
        .filter(subject -> subject.state() != null && subject.state().time().isAfter(time));
  }

  /** The subjects whose row was saved after a change number. */
  Iterable<StoredSubject> savedAfter(long number, String type) {
    return table.all(type, new RowCondition("saved_at > ?", number));
  }

  /** The subjects whose saved row meets a condition, or that an unsaved change may make meet it. */
  private FluentIterable<StoredSubject> candidates(
      String type, RowCondition condition, Predicate<LifelogChange> mayMeet) {
    LifelogHead head = log.head();
    Set<SubjectId> changed = new HashSet<>();
    for (LifelogChange change : log.entries(head.saved(), head.number(), List.of(type))) {
      if (mayMeet.test(change)) {
        changed.addAll(StateReplay.subjectsOf(change));
      }
    }
    return FluentIterable.from(table.all(type, condition))
        .filter(subject -> !changed.contains(subject.id()))
        .append(findEach(changed));
  }
}
