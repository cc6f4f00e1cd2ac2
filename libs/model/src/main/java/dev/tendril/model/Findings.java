package dev.tendril.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent found in one camera's archive.
 *
 * @param rows oldest first
 * @param gap why they are not all, if so
 * @param keptSince the time of its oldest frame, if it has one
 */
public record Findings(
    List<Map<String, Object>> rows, @Nullable String gap, @Nullable Instant keptSince) {
  /** For all cameras of one search. The result is one message, and RabbitMQ takes 16 MiB. */
  public static final int MOST_BYTES = 12_000_000;
}
