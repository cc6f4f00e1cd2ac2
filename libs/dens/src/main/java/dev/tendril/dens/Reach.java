package dev.tendril.dens;

import java.util.List;

/**
 * The partition that an agent is in.
 *
 * @param members the agent itself included
 * @param chain the mediators, the head first
 * @param unreachable the site's publishers that are not members
 * @param hub whether any member reaches the hub
 */
public record Reach(
    String self, List<String> members, List<String> chain, List<String> unreachable, boolean hub) {}
