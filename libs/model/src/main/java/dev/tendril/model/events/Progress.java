package dev.tendril.model.events;

/**
 * Where a follower of the change log stands.
 *
 * @param follower one running instance
 * @param handled the last number that it has applied; bulk imports slow down when this lags
 * @param wantsTicks whether it has timers; no tick is written while nobody does
 */
public record Progress(String follower, long handled, boolean wantsTicks) {}
