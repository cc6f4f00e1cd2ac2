package dev.tendril.model.events;

import dev.tendril.model.WatchRequest;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A broker message that asks to try a standing query on the stored readings of a period.
 *
 * @param reception the request's id
 * @param to exclusive
 */
public record Backtest(
    String reception,
    WatchRequest request,
    @Nullable Instant from,
    @Nullable Instant to,
    Instant requested) {}
