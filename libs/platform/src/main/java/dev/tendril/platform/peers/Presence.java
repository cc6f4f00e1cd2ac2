package dev.tendril.platform.peers;

import dev.tendril.model.Component;
import java.net.URI;

/**
 * What an instance says of itself, every second.
 *
 * @param id new with every start
 * @param ready whether it can reach the database and the broker
 */
public record Presence(
    Component service, String id, URI url, long pid, boolean ready, boolean leaving) {}
