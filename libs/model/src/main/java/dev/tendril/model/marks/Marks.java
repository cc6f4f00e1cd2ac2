package dev.tendril.model.marks;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an agent adds to a reading that it relays.
 *
 * @param evaluated the {@link #tag}s of the subscriptions for which the field has evaluated it
 * @param hold set if the readings that follow it, with the same items, will be held back
 * @param site that of the agent; the hub sets it
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Marks(List<String> evaluated, @Nullable Hold hold, @Nullable String site) {
  /** Relayed, and no more. */
  public static final Marks NONE = new Marks(List.of(), null, null);

  private static final int MOST_NAMES = 10_000;
  private static final int LONGEST_NAME = 100;

  public Marks(@Nullable List<String> evaluated, @Nullable Hold hold, @Nullable String site) {
    this.evaluated = names("evaluated", evaluated);
    this.hold = hold;
    this.site = site;
  }

  /** What stands for a subscription in a mark: the end of its id, which is 48 random bits. */
  public static String tag(String subscription) {
    return subscription.substring(Math.max(0, subscription.length() - 12));
  }

  public Marks evaluatedFor(List<String> tags) {
    return new Marks(tags, hold, site);
  }

  public Marks holding(@Nullable Hold promise) {
    return new Marks(evaluated, promise, site);
  }

  public Marks from(String relaying) {
    return new Marks(evaluated, hold, relaying);
  }

  /** Marks come from outside the hub, and must be fit to store. */
  static List<String> names(String field, @Nullable List<String> given) {
    List<String> names = Objects.requireNonNullElse(given, List.of());
    if (names.size() > MOST_NAMES
        || names.stream().anyMatch(name -> name == null || name.length() > LONGEST_NAME)) {
      throw new Invalid(
          "'%s' takes up to %d names of up to %d characters."
              .formatted(field, MOST_NAMES, LONGEST_NAME));
    }
    names.forEach(name -> Names.text("'" + field + "'", name));
    return List.copyOf(names);
  }
}
