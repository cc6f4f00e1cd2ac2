package dev.tendril.agent.watchdogs;

import java.util.Set;

/**
 * Whom this agent can reach.
 *
 * @param peers the other agents of its partition
 * @param head whether it leads the partition's chain of mediators
 * @param covered the subscriptions that run at every publisher that they need
 */
public record Surroundings(
    Set<String> peers, boolean head, boolean hubInReach, Set<String> covered) {
  static final Surroundings ALONE = new Surroundings(Set.of(), false, false, Set.of());
}
