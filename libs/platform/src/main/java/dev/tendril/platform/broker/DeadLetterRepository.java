package dev.tendril.platform.broker;

import dev.tendril.model.NameRules;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;

/**
 * Stores messages whose handler kept failing. They are kept in the service's database schema
 * instead of the broker, so that purging a subject can remove its data from them.
 */
@Component
public final class DeadLetterRepository {
  private final JdbcClient db;

  DeadLetterRepository(JdbcClient db) {
    this.db = db;
  }

  void save(DurableQueue<?> queue, byte[] body, Throwable fault) {
    // Store only the exception's class: its message may quote data that a purge would miss.
    db.sql("INSERT INTO dead_letters (queue, ordered, kind, body, fault) VALUES (?, ?, ?, ?, ?)")
        .params(queue.name(), queue.ordered(), queue.type().getSimpleName(), body)
        .param(NameRules.storable(fault.getClass().getName()))
        .update();
  }

  /** Rewrites each dead letter of this type with {@code scrub}; an empty result deletes it. */
  public <T> void scrub(Class<T> kind, Function<T, Optional<T>> scrub) {
    var ofKind = db.sql("SELECT id FROM dead_letters WHERE kind = ?").param(kind.getSimpleName());
    for (long id : ofKind.query((row, index) -> row.getLong(1)).list()) {
      Optional<T> stored = read(id, kind);
      if (stored.isEmpty()) {
        continue;
      }
      // Compare in today's encoding, to leave an older release's letter alone if it is unaffected.
      byte[] before = SmileMessageCodec.SMILE.writeValueAsBytes(stored.get());
      Optional<byte[]> kept =
          scrub.apply(stored.get()).map(SmileMessageCodec.SMILE::writeValueAsBytes);
      if (kept.isEmpty()) {
        db.sql("DELETE FROM dead_letters WHERE id = ?").param(id).update();
      } else if (!Arrays.equals(kept.get(), before)) {
        db.sql("UPDATE dead_letters SET body = ? WHERE id = ?").params(kept.get(), id).update();
      }
    }
  }

  private <T> Optional<T> read(long id, Class<T> kind) {
    try {
      return db.sql("SELECT body FROM dead_letters WHERE id = ?")
          .param(id)
          .query((row, index) -> SmileMessageCodec.SMILE.readValue(row.getBytes(1), kind))
          .optional();
    } catch (JacksonException notAMessage) {
      return Optional.empty();
    }
  }
}
