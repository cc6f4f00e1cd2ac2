package dev.tendril.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which site's agents relay a subject's readings to the hub, and their holds. A hold is an agent's
 * notice that it withholds newer values of some items. Null for a subject that no agent relays.
 *
 * @param evaluated the subscriptions that agents evaluated the newest reading for; null if no agent
 *     relayed that reading
 * @param site the site of the relaying agent
 * @param held the current holds; no two have an item in common
 */
public record SubjectRelayState(
    @Nullable List<String> evaluated, @Nullable String site, List<HeldItems> held) {
  /** Items whose newer values an agent may be holding back, since the reading of the given time. */
  public record HeldItems(Instant since, List<String> items, UnsentReadingBounds hold) {}

  /** Estimates the size in memory, in bytes. */
  public long footprint() {
    return 100 + 300L * held.size() + (evaluated == null ? 0 : 80L * evaluated.size());
  }

  /**
   * Returns this record as updated by one more reading. Duplicates count too, because an agent with
   * no newer reading ends a hold by resending its last reading.
   *
   * @param state the subject's state before the reading
   * @param stored false for a duplicate
   */
  public static @Nullable SubjectRelayState after(
      @Nullable SubjectRelayState before,
      @Nullable SubjectState state,
      Instant time,
      ItemValues values,
      @Nullable RelayMetadata marks,
      boolean stored) {
    if (before == null && marks == null) {
      return null;
    }
    List<String> evaluated = before == null ? null : before.evaluated;
    String site = before == null ? null : before.site;
    if (stored && (state == null || !time.isBefore(state.time()))) {
      site = marks == null ? null : marks.site();
      evaluated = marks == null ? null : marks.evaluated();
    }
    List<HeldItems> earlier = before == null ? List.of() : before.held;
    var held = holdsAfter(earlier, state, time, values, marks == null ? null : marks.hold());
    return evaluated == null && held.isEmpty()
        ? null
        : new SubjectRelayState(evaluated, site, held);
  }

  /**
   * A reading replaces the holds on the items that it carries, unless it is older than their hold
   * or their current values, as when a backlog is resent.
   */
  private static List<HeldItems> holdsAfter(
      List<HeldItems> before,
      @Nullable SubjectState state,
      Instant time,
      ItemValues values,
      @Nullable UnsentReadingBounds hold) {
    List<HeldItems> after = new ArrayList<>();
    List<String> spokenFor = new ArrayList<>(values.map().keySet());
    if (hold != null && state != null) {
      spokenFor.removeIf(
          item -> state.values().get(item) != null && time.isBefore(state.timeOf(item)));
    }
    for (HeldItems held : before) {
      List<String> rest = held.items().stream().filter(item -> values.get(item) == null).toList();
      if (time.isBefore(held.since()) || rest.size() == held.items().size()) {
        spokenFor.removeAll(held.items());
        after.add(held);
      } else if (!rest.isEmpty()) {
        // Some held items changed, so the hold's guarantee about query conditions is void.
        after.add(
            new HeldItems(
                held.since(), rest, new UnsentReadingBounds(held.hold().leash(), List.of())));
      }
    }
    if (hold != null && !spokenFor.isEmpty()) {
      after.add(new HeldItems(time, List.copyOf(spokenFor), hold));
    }
    return after;
  }
}
