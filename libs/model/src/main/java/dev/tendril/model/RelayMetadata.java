package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The metadata that an agent attaches to a reading that it relays to the hub.
 *
 * @param evaluated the {@link #tag}s of the subscriptions that agents have evaluated it for
 * @param hold set if the agent will withhold later readings of the same items from the hub
 * @param site the agent's site, filled in by the hub
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RelayMetadata(
    List<String> evaluated, @Nullable UnsentReadingBounds hold, @Nullable String site) {
  /** The metadata of a reading that an agent relayed without adding any details. */
  public static final RelayMetadata NONE = new RelayMetadata(List.of(), null, null);

  private static final int MOST_NAMES = 10_000;
  private static final int LONGEST_NAME = 100;

  public RelayMetadata(
      @Nullable List<String> evaluated, @Nullable UnsentReadingBounds hold, @Nullable String site) {
    this.evaluated = names("evaluated", evaluated);
    this.hold = hold;
    this.site = site;
  }

  /** Shortens a subscription's id to its last 12 characters, which are 48 random bits. */
  public static String tag(String subscription) {
    return subscription.substring(Math.max(0, subscription.length() - 12));
  }

  public RelayMetadata evaluatedFor(List<String> tags) {
    return new RelayMetadata(tags, hold, site);
  }

  public RelayMetadata holding(@Nullable UnsentReadingBounds promise) {
    return new RelayMetadata(evaluated, promise, site);
  }

  public RelayMetadata from(String relaying) {
    return new RelayMetadata(evaluated, hold, relaying);
  }

  /** Validates a list of names before it is stored, since agents' input is untrusted. */
  static List<String> names(String field, @Nullable List<String> given) {
    List<String> names = Objects.requireNonNullElse(given, List.of());
    if (names.size() > MOST_NAMES
        || names.stream().anyMatch(name -> name == null || name.length() > LONGEST_NAME)) {
      throw new BadInputException(
          "'%s' takes up to %d names of up to %d characters."
              .formatted(field, MOST_NAMES, LONGEST_NAME));
    }
    names.forEach(name -> NameRules.text("'" + field + "'", name));
    return List.copyOf(names);
  }
}
