package dev.tendril.query.late;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tendril.dpl.standing.SavedRowState;
import dev.tendril.dpl.standing.SavedRowState.Phase;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.replay.ReplayListener;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Records the episodes of a replay: each time from a row's {@code enter} to its {@code exit}. */
final class EpisodeRecorder extends ReplayListener {
  private static final int NOTICE_BYTES = 600;

  record RowKey(String subscription, List<SubjectId> subjects) {}

  /** {@code end} is an exit, or an {@code unknown} if the replay ended with its exit unproved. */
  record Episode(SubscriberNotice enter, SubscriberNotice end) {
    boolean contains(Instant time) {
      return !time.isBefore(enter.time()) && !time.isAfter(end.time());
    }
  }

  /** The subscriptions that passed a limit of the engine. */
  final Set<String> suspended = new HashSet<>();

  private final BooleanSupplier cancelled;
  private final ListMultimap<RowKey, Episode> ended = LinkedListMultimap.create();
  private final Map<RowKey, SubscriberNotice> open = new LinkedHashMap<>();
  private final Map<RowKey, SavedRowState> rows = new HashMap<>();

  EpisodeRecorder(MemoryBudget budget, BooleanSupplier cancelled) {
    super(budget);
    this.cancelled = cancelled;
  }

  @Override
  public void beforeChange() {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
  }

  @Override
  public void notice(SubscriberNotice notice) {
    RowKey key = new RowKey(notice.subscription(), notice.subjects());
    if (notice.kind() == Kind.SUSPENDED) {
      suspended.add(notice.subscription());
    } else if (notice.kind() == Kind.ENTER && open.putIfAbsent(key, notice) == null) {
      charge(2 * (NOTICE_BYTES + 2L * String.valueOf(notice.row()).length()));
    } else if (notice.reason() == Reason.LEFT) {
      SubscriberNotice enter = open.remove(key);
      if (enter != null) {
        ended.put(key, new Episode(enter, notice));
      }
    }
  }

  @Override
  public void rowChanged(
      String subscription, List<SubjectId> subjects, @Nullable SavedRowState state) {
    rows.compute(new RowKey(subscription, subjects), (key, before) -> state);
  }

  /** Whether the rows of both replays are in the same states, so that they go on alike. */
  boolean hasSameRowsAs(EpisodeRecorder other) {
    return rows.size() == other.rows.size()
        && rows.entrySet().stream()
            .allMatch(
                row -> {
                  SavedRowState mine = row.getValue();
                  SavedRowState theirs = other.rows.get(row.getKey());
                  return theirs != null
                      && mine.told() == theirs.told()
                      && mine.phase() == theirs.phase()
                      && mine.since() == theirs.since();
                });
  }

  /** This replay's episodes that the other does not show. A row that still matches has none yet. */
  List<Episode> episodesNotIn(EpisodeRecorder other) {
    List<Episode> all = new ArrayList<>(ended.values());
    open.forEach(
        (key, enter) -> {
          SavedRowState state = rows.get(key);
          boolean over =
              state != null && (state.phase() == Phase.LEFT || state.phase() == Phase.UNSURE);
          if (state != null && over && !other.open.containsKey(key)) {
            all.add(new Episode(enter, endOf(key, state)));
          }
        });
    all.removeIf(other::shows);
    return all;
  }

  /** More readings may move either end of an episode, so one end in common is enough. */
  private boolean shows(Episode episode) {
    RowKey key = new RowKey(episode.enter().subscription(), episode.enter().subjects());
    SubscriberNotice standing = open.get(key);
    return (standing != null && episode.contains(standing.time()))
        || ended.get(key).stream()
            .anyMatch(
                own ->
                    episode.contains(own.enter().time())
                        || own.end().time().equals(episode.end().time()));
  }

  private static SubscriberNotice endOf(RowKey key, SavedRowState state) {
    boolean left = state.phase() == Phase.LEFT;
    return new SubscriberNotice(
        key.subscription(),
        left ? Kind.EXIT : Kind.UNKNOWN,
        left ? Reason.LEFT : null,
        EpochMicros.toInstant(state.leftAt()),
        key.subjects(),
        null,
        null);
  }
}
