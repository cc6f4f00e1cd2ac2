package dev.tendril.dens.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the reader of an inbox needs to know before she may trust silence.
 *
 * @param unreachable the publishers that are out of reach, if any are
 * @param cutOff at an agent: whether no agent in reach has the hub
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Status(
    State state,
    @Nullable String reason,
    long removed,
    boolean stalled,
    @Nullable List<String> unreachable,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cutOff) {

  public Status(
      State state,
      @Nullable String reason,
      long removed,
      boolean stalled,
      @Nullable List<String> unreachable) {
    this(state, reason, removed, stalled, unreachable, false);
  }
}
