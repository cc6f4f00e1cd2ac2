package dev.tendril.dens.api;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tendril.model.Names;
import dev.tendril.model.WatchStatus;

/** Only an active subscription is being watched. */
public enum State {
  PENDING,
  ACTIVE,
  SUSPENDED,
  /** Nothing more will come, but what is in the inbox can still be read. */
  ENDED;

  public static State of(WatchStatus status) {
    return switch (status.state()) {
      case PENDING -> PENDING;
      case ACTIVE -> ACTIVE;
      case SUSPENDED -> SUSPENDED;
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return Names.fold(name());
  }
}
