package dev.tendril.model.events;

import java.util.Set;

/**
 * A broadcast of how far one consumer has read the log of changes to stored readings.
 *
 * @param follower the id of the consuming instance
 * @param handled the last change number that it has applied; bulk imports slow down if this lags
 * @param timedTypes the subject types on which it has timers, and so needs the time to be logged
 */
public record ChangeLogProgress(String follower, long handled, Set<String> timedTypes) {}
