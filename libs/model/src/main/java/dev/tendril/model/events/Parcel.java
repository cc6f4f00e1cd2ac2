package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tendril.model.Reading;
import dev.tendril.model.marks.Marks;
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

  /** In JSON, an {@code evaluated} beside the readings is that of each one's marks. */
  @JsonCreator
  static Parcel read(
      @JsonProperty("source") String source,
      @JsonProperty("key") @Nullable String key,
      @JsonProperty("readings") @Nullable List<Reading> readings,
      @JsonProperty("rejected") @Nullable List<Batch.Rejected> rejected,
      @JsonProperty("evaluated") @Nullable List<String> evaluated) {
    Parcel parcel =
        new Parcel(
            source,
            key,
            Objects.requireNonNullElse(readings, List.of()),
            Objects.requireNonNullElse(rejected, List.of()));
    if (evaluated == null) {
      return parcel;
    }
    Marks shared = Marks.NONE.evaluatedFor(evaluated);
    return parcel.with(
        parcel.readings.stream()
            .map(
                each ->
                    each.with(each.marks() == null ? shared : shared.holding(each.marks().hold())))
            .toList());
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
