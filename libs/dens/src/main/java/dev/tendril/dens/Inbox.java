package dev.tendril.dens;

import dev.tendril.dens.state.Notification;
import java.util.List;

/**
 * What one look at an inbox finds.
 *
 * @param position where the next look goes on from, at this agent
 * @param removed how many were ever removed unacknowledged
 * @param behind whether this agent is still fetching the inbox, so that silence means nothing
 */
public record Inbox(
    List<Notification> items,
    long position,
    boolean more,
    int backlog,
    long removed,
    boolean behind) {}
