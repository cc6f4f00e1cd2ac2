package dev.tendril.dens.storage;

import dev.tendril.model.events.Matches.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides where arriving notifications stand in one inbox. An inbox over its limit then removes
 * those of least {@link Place#worth}, the oldest first.
 *
 * <p>Under every policy, the last thing left about a row is true of that row now. No policy keeps
 * an exit and drops the enter that followed it, or the other way round.
 */
public final class Shelf {
  /**
   * A notification, as far as storage cares.
   *
   * @param row equal for all notifications about one row
   */
  public record Item(String id, String row, Kind kind, int priority) {}

  /**
   * Where one notification stands.
   *
   * @param kind what to offer it as
   * @param latest whether the next notification about its row will move it
   * @param replaced whether it is to be removed now
   */
  public record Place(Kind kind, int worth, boolean latest, boolean replaced) {}

  /** In the order in which they give way. */
  private enum Rank {
    /** An update of a row that is known to match. */
    REMINDER,
    /** Something later has been said of its row. */
    HISTORY,
    ALL_CLEAR,
    ALARM,
    /** Nothing is being watched, and that outweighs any one row. */
    SUSPENSION;

    @SuppressWarnings("EnumOrdinal") // The order of the constants is their meaning.
    int worth(Item item) {
      return ordinal() * (Priority.HIGHEST + 1) + item.priority();
    }
  }

  private final Policy policy;
  private final Map<String, Item> latest = new HashMap<>();
  private final Map<String, Place> places = new HashMap<>();

  private Shelf(Policy policy) {
    this.policy = policy;
  }

  /**
   * The place of each arrival, and of each held notification that they move, by id.
   *
   * @param held the waiting notifications that are {@link Place#latest} for the arrivals' rows
   */
  public static Map<String, Place> arrange(Policy policy, List<Item> held, List<Item> arrivals) {
    Shelf shelf = new Shelf(policy);
    held.forEach(item -> shelf.latest.put(item.row(), item));
    arrivals.forEach(shelf::add);
    return shelf.places;
  }

  private void add(Item item) {
    switch (policy) {
      case DROP_OLDEST -> places.put(item.id(), new Place(item.kind(), 0, false, false));
      case DROP_LEAST_IMPORTANT -> {
        if (item.kind() == Kind.UPDATE) {
          places.put(item.id(), new Place(Kind.UPDATE, Rank.REMINDER.worth(item), false, false));
        } else {
          succeed(item);
        }
      }
      case LATEST_ONLY -> succeed(announcing(item));
    }
  }

  /**
   * An app sounds its alarm on an enter, so an update that replaces one becomes it. Having been
   * sent is no proof that it was seen; only an acknowledgement is.
   */
  private Item announcing(Item item) {
    Item older = latest.get(item.row());
    boolean openEnter = older != null && older.kind() == Kind.ENTER;
    return openEnter && item.kind() == Kind.UPDATE
        ? new Item(item.id(), item.row(), Kind.ENTER, item.priority())
        : item;
  }

  private void succeed(Item item) {
    Item older = latest.put(item.row(), item);
    if (older != null) {
      places.put(
          older.id(),
          new Place(older.kind(), Rank.HISTORY.worth(older), false, policy == Policy.LATEST_ONLY));
    }
    Rank rank =
        switch (item.kind()) {
          case EXIT, RESUMED -> Rank.ALL_CLEAR;
          case ENTER, UPDATE, UNKNOWN -> Rank.ALARM;
          case SUSPENDED -> Rank.SUSPENSION;
        };
    places.put(item.id(), new Place(item.kind(), rank.worth(item), true, false));
  }
}
