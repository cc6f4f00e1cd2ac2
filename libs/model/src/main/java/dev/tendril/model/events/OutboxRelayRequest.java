package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of an agent's call to the hub: the oldest batches of its outbox, in order. */
public record OutboxRelayRequest(List<OutboxBatch> parcels) {
  public static final int MOST_BATCHES = 500;

  /** The hub's response, with one outcome for each batch, in order. */
  public record Delivery(List<Outcome> outcomes) {}

  /** Either the tracking id under which the hub accepted a batch, or why it refused all of it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Outcome(@Nullable String receptionId, @Nullable String refusal) {}
}
