package dev.tendril.model.marks;

import dev.tendril.model.Items;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the marks on a subject's readings add up to. A subject that no agent has a hand in has none.
 *
 * @param evaluated that of the newest reading; null if it did not come through an agent
 * @param site that of the agent
 * @param held no two have an item in common
 */
public record Custody(@Nullable List<String> evaluated, @Nullable String site, List<Held> held) {
  /**
   * Items of which an agent may have newer values than the hub.
   *
   * @param since the time of the reading that carried the hold
   */
  public record Held(Instant since, List<String> items, Hold hold) {}

  /**
   * Custody after one more reading. A duplicate counts too: an agent ends a hold under which
   * nothing has come by sending its last reading again.
   *
   * @param state the subject's before the reading
   * @param stored false for a duplicate
   */
  public static @Nullable Custody after(
      @Nullable Custody before,
      @Nullable SubjectState state,
      Instant time,
      Items values,
      @Nullable Marks marks,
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
    List<Held> held =
        holdsAfter(
            before == null ? List.of() : before.held,
            state,
            time,
            values,
            marks == null ? null : marks.hold());
    return evaluated == null && held.isEmpty() ? null : new Custody(evaluated, site, held);
  }

  /**
   * A reading speaks for the items that it carries, unless it is older than their hold or their
   * values, as when a backlog is sent again.
   */
  private static List<Held> holdsAfter(
      List<Held> before,
      @Nullable SubjectState state,
      Instant time,
      Items values,
      @Nullable Hold hold) {
    List<Held> after = new ArrayList<>();
    List<String> spokenFor = new ArrayList<>(values.map().keySet());
    if (hold != null && state != null) {
      spokenFor.removeIf(
          item -> state.values().get(item) != null && time.isBefore(state.timeOf(item)));
    }
    for (Held held : before) {
      List<String> rest = held.items().stream().filter(item -> values.get(item) == null).toList();
      if (time.isBefore(held.since()) || rest.size() == held.items().size()) {
        spokenFor.removeAll(held.items());
        after.add(held);
      } else if (!rest.isEmpty()) {
        // With some of its items changed, the hold no longer says what a filter gives.
        after.add(new Held(held.since(), rest, new Hold(held.hold().leash(), List.of())));
      }
    }
    if (hold != null && !spokenFor.isEmpty()) {
      after.add(new Held(time, List.copyOf(spokenFor), hold));
    }
    return after;
  }
}
