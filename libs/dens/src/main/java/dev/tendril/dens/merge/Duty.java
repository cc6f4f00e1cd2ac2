package dev.tendril.dens.merge;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;

/** What a node is configured for, in the order in which nodes are called on to mediate. */
public enum Duty {
  /** Is able to mediate. */
  MEDIATOR,
  /** Mediates only where mediators are lacking. */
  PUBLISHER,
  /** Mediates only among its own kind. */
  SUBSCRIBER;

  @JsonCreator
  public static Duty named(String name) {
    for (Duty duty : values()) {
      if (duty.name().equalsIgnoreCase(name)) {
        return duty;
      }
    }
    throw new Invalid(
        "'%s' is not a role in the mesh. Use mediator, publisher or subscriber."
            .formatted(Names.excerpt(name)));
  }

  @JsonValue
  @Override
  public String toString() {
    return Names.fold(name());
  }
}
