package dev.tendril.query.sensors;

import dev.tendril.model.Caller;

/** Agents of one site may replace each other's entries, so that a key can be changed. */
public final class Owner {
  private Owner() {}

  public static String of(Caller agent) {
    return agent.site() == null ? "key:" + agent.id() : "site:" + agent.site();
  }
}
