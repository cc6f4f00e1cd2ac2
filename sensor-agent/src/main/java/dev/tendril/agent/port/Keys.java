package dev.tendril.agent.port;

import dev.tendril.model.Caller;
import java.util.Optional;

/** Recognises the keys of the agent's site, its own included, without waiting for the hub. */
@FunctionalInterface
public interface Keys {
  Optional<Caller> holder(String secret);

  /** Called before a key is refused, since it may be new. It may wait, but not throw. */
  default void refresh() {}
}
