package dev.tendril.dpl.plan;

import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;

/** Fetches the rows of a view, or the episodes of a service, from where they are kept. */
@FunctionalInterface
public interface RowFetcher {
  /**
   * Passes on each row as JSON values or times, by column. Episodes that started before {@code
   * from}, or not before {@code to}, may be left out.
   */
  void fetch(Instant from, Instant to, Consumer<Map<String, Object>> rows);
}
