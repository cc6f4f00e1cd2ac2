package dev.tendril.platform.broker;

import dev.tendril.model.Json;
import dev.tendril.model.Names;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;

/**
 * Messages that a fault in Tendril kept failing on. They are kept in the service's own schema, not
 * in the broker, so that a purge can reach into them.
 */
@Component
public final class DeadLetters {
  private final JdbcClient db;

  DeadLetters(JdbcClient db) {
    this.db = db;
  }

  void keep(Queue<?> queue, byte[] body, Throwable fault) {
    // Only the class of the fault: its message may quote data that a purge could not find here.
    db.sql("INSERT INTO dead_letters (queue, ordered, kind, body, fault) VALUES (?, ?, ?, ?, ?)")
        .params(
            queue.name(),
            queue.ordered(),
            queue.type().getSimpleName(),
            body,
            Names.storable(fault.getClass().getName()))
        .update();
  }

  /** Replaces each dead letter of this kind by what {@code scrub} makes of it, or deletes it. */
  public <T> void scrub(Class<T> kind, Function<T, Optional<T>> scrub) {
    List<Long> ids =
        db.sql("SELECT id FROM dead_letters WHERE kind = ?")
            .param(kind.getSimpleName())
            .query((row, index) -> row.getLong(1))
            .list();
    for (long id : ids) {
      read(id, kind)
          .map(scrub)
          .ifPresent(
              kept ->
                  kept.map(Json.BINARY::writeValueAsBytes)
                      .map(
                          body ->
                              db.sql("UPDATE dead_letters SET body = ? WHERE id = ?")
                                  .params(body, id))
                      .orElseGet(() -> db.sql("DELETE FROM dead_letters WHERE id = ?").param(id))
                      .update());
    }
  }

  private <T> Optional<T> read(long id, Class<T> kind) {
    try {
      return db.sql("SELECT body FROM dead_letters WHERE id = ?")
          .param(id)
          .query((row, index) -> Json.BINARY.readValue(row.getBytes(1), kind))
          .optional();
    } catch (JacksonException notAMessage) {
      return Optional.empty();
    }
  }
}
