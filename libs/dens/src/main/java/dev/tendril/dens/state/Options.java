package dev.tendril.dens.state;

import static java.util.Objects.requireNonNull;

import dev.tendril.dens.storage.Priority;
import dev.tendril.dens.storage.Storage;

/** How a subscription ends, and how its notifications are kept. These never change. */
public record Options(boolean locked, boolean once, int priority, Storage storage) {
  public static final Options DEFAULT = new Options(false, false, 0, Storage.DEFAULT);

  /** Why a subscription that is {@code once} has ended. */
  public static final String WARNED_ONCE = "It was to warn once, and it has.";

  public Options {
    Priority.checked(priority);
    requireNonNull(storage.policy());
  }
}
