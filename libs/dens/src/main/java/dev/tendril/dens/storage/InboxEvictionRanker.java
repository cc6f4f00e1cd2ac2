package dev.tendril.dens.storage;

import dev.tendril.model.events.Matches.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Ranks an inbox's notifications for eviction. An inbox over its limit removes those with the
 * lowest {@code worth}, oldest first. An enter says that a row joined a query's result, and an exit
 * that it left.
 *
 * <p>Under every policy, the last notification left about a result row reflects that row's current
 * state: an exit is never kept while the enter after it is dropped, or the reverse.
 */
public final class InboxEvictionRanker {
  /**
   * The fields of a notification that ranking needs.
   *
   * @param row a key shared by all notifications about one row of the query's result
   */
  public record InboxItem(String id, String row, Kind kind, int priority) {}

  /**
   * The decision for one notification.
   *
   * @param kind the kind to deliver it as
   * @param latest whether the next notification about its row will supersede it
   * @param replaced whether it must be removed now
   */
  public record Ranking(Kind kind, int worth, boolean latest, boolean replaced) {}

  /** In eviction order: the first is evicted first. */
  private enum Rank {
    /** An update about a row that is already in the query's result. */
    REMINDER,
    /** Superseded by a later notification about the same row. */
    HISTORY,
    ALL_CLEAR,
    ALARM,
    /** Says that the query is no longer evaluated, which matters more than any one row. */
    SUSPENSION;

    @SuppressWarnings("EnumOrdinal") // The order of the constants is their meaning.
    int worth(InboxItem item) {
      return ordinal() * (NotificationPriority.HIGHEST + 1) + item.priority();
    }
  }

  private final InboxEvictionPolicy policy;
  private final Map<String, InboxItem> latest = new HashMap<>();
  private final Map<String, Ranking> places = new HashMap<>();

  private InboxEvictionRanker(InboxEvictionPolicy policy) {
    this.policy = policy;
  }

  /**
   * Ranks the arrivals, and the waiting notifications that they supersede. The result is by id.
   *
   * @param held the latest waiting notification about each of the arrivals' rows
   */
  public static Map<String, Ranking> arrange(
      InboxEvictionPolicy policy, List<InboxItem> held, List<InboxItem> arrivals) {
    InboxEvictionRanker ranker = new InboxEvictionRanker(policy);
    held.forEach(item -> ranker.latest.put(item.row(), item));
    arrivals.forEach(ranker::add);
    return ranker.places;
  }

  private void add(InboxItem item) {
    switch (policy) {
      case DROP_OLDEST -> places.put(item.id(), new Ranking(item.kind(), 0, false, false));
      case DROP_LEAST_IMPORTANT -> {
        if (item.kind() == Kind.UPDATE) {
          places.put(item.id(), new Ranking(Kind.UPDATE, Rank.REMINDER.worth(item), false, false));
        } else {
          supersede(item);
        }
      }
      case LATEST_ONLY -> supersede(inheritEnter(item));
    }
  }

  /**
   * Apps sound their alarm on an enter, so an update that replaces an unacknowledged enter becomes
   * an enter. The replaced enter may have been sent, but that does not prove anyone saw it.
   */
  private InboxItem inheritEnter(InboxItem item) {
    InboxItem older = latest.get(item.row());
    boolean openEnter = older != null && older.kind() == Kind.ENTER;
    return openEnter && item.kind() == Kind.UPDATE
        ? new InboxItem(item.id(), item.row(), Kind.ENTER, item.priority())
        : item;
  }

  private void supersede(InboxItem item) {
    InboxItem older = latest.put(item.row(), item);
    if (older != null) {
      boolean replaced = policy == InboxEvictionPolicy.LATEST_ONLY;
      places.put(older.id(), new Ranking(older.kind(), Rank.HISTORY.worth(older), false, replaced));
    }
    Rank rank =
        switch (item.kind()) {
          case EXIT, RESUMED -> Rank.ALL_CLEAR;
          case ENTER, UPDATE, UNKNOWN -> Rank.ALARM;
          case SUSPENDED -> Rank.SUSPENSION;
        };
    places.put(item.id(), new Ranking(item.kind(), rank.worth(item), true, false));
  }
}
