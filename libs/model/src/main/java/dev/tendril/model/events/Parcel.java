package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Reading;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Readings that reached an agent together, as its outbox keeps them and as it relays them. Outboxes
 * outlive upgrades, so its JSON may only gain fields.
 *
 * @param key the id of the key that sent them; null for the agent's own
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Parcel(
    String source, @Nullable String key, List<Reading> readings, List<Batch.Rejected> rejected) {

  /** JSON leaves empty lists out. */
  public Parcel {
    readings = Objects.requireNonNullElse(readings, List.of());
    rejected = Objects.requireNonNullElse(rejected, List.of());
  }

  /** The agent's own readings. */
  public static Parcel of(String source, List<Reading> readings) {
    return new Parcel(source, null, readings, List.of());
  }

  public Parcel with(List<Reading> others) {
    return new Parcel(source, key, others, rejected);
  }

  /** This parcel with nothing of the subjects whose bare ids pass the test. */
  public Parcel without(Predicate<String> gone) {
    return new Parcel(
        source,
        key,
        readings.stream().filter(each -> !gone.test(each.subject())).toList(),
        rejected.stream()
            .filter(each -> each.subject() == null || !gone.test(each.subject()))
            .toList());
  }

  /** How many readings it holds, the rejected ones included. */
  public int size() {
    return readings.size() + rejected.size();
  }

  /** Whether the hub would learn nothing from it. */
  public boolean saysNothing() {
    return readings.isEmpty() && rejected.isEmpty();
  }
}
