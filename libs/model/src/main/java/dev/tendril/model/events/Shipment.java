package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The oldest parcels of an agent's outbox, in order, as one call to the hub. */
public record Shipment(List<Parcel> parcels) {
  public static final int MOST_PARCELS = 500;

  /** One outcome for each parcel. */
  public record Delivery(List<Outcome> outcomes) {}

  /**
   * Exactly one of the two is set.
   *
   * @param receptionId the parcel is durable, and the agent's key can read this reception
   * @param refusal why nothing of it was kept
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Outcome(@Nullable String receptionId, @Nullable String refusal) {}
}
