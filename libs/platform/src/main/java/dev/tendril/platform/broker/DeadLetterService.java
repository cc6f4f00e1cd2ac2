package dev.tendril.platform.broker;

import dev.tendril.api.ApiException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.FutureAwaiter;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.PlatformSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;

/** Lets an admin list, replay and delete the messages that this service failed to handle. */
@Component
public final class DeadLetterService {
  @SuppressWarnings("ArrayRecordComponent") // equals() and hashCode() are never used.
  private record StoredMessage(DurableQueue<?> queue, byte[] body, Optional<Object> message) {}

  private static final String COLUMNS = "id, failed, queue, fault, length(body) AS bytes, replayed";

  private final JdbcClient db;
  private final BrokerPublisher publisher;
  private final SplittingPublisher splitter;
  private final BrokerQueueAdmin queueAdmin;
  private final String prefix;

  DeadLetterService(
      JdbcClient db,
      BrokerPublisher publisher,
      SplittingPublisher splitter,
      BrokerQueueAdmin queueAdmin,
      PlatformSettings settings,
      MeterRegistry meters) {
    this.db = db;
    this.publisher = publisher;
    this.splitter = splitter;
    this.queueAdmin = queueAdmin;
    prefix = settings.component() + "-";
    Gauge.builder("tendril.dead.letters", this::waiting).register(meters);
  }

  /** Lists the dead letters after this number, oldest first, without their message bodies. */
  public List<DeadLetter> after(long number, int limit) {
    return db.sql("SELECT " + COLUMNS + " FROM dead_letters WHERE id > ? ORDER BY id LIMIT ?")
        .params(number, limit)
        .query((row, index) -> letter(row, null))
        .list();
  }

  public DeadLetter get(long number) {
    return one(
        number,
        (row, index) ->
            letter(row, message(row).<Object>map(JsonMappers.TEXT::valueToTree).orElse(null)));
  }

  /** Resends the message. The row is kept, since success of the retry is not known here. */
  public void replay(long number) {
    StoredMessage stored = one(number, (row, index) -> stored(row));
    if (queueAdmin.inspect(stored.queue()).getConsumerCount() == 0) {
      throw ApiException.conflict(
          "Nothing reads queue %s now. If its source has been deleted, define that again first."
              .formatted(stored.queue().name()));
    }
    FutureAwaiter.await(
        stored.message().isPresent()
            ? splitter.send(stored.queue(), stored.message().get())
            : publisher.send(stored.queue(), stored.body()));
    db.sql("UPDATE dead_letters SET replayed = now() WHERE id = ?").param(number).update();
  }

  public void delete(long number) {
    if (db.sql("DELETE FROM dead_letters WHERE id = ?").param(number).update() == 0) {
      throw missing(number);
    }
  }

  private long waiting() {
    return db.sql("SELECT count(*) FROM dead_letters WHERE replayed IS NULL")
        .query(Long.class)
        .single();
  }

  private <T> T one(long number, RowMapper<T> mapper) {
    return db.sql("SELECT " + COLUMNS + ", kind, ordered, body FROM dead_letters WHERE id = ?")
        .param(number)
        .query(mapper)
        .optional()
        .orElseThrow(() -> missing(number));
  }

  private ApiException missing(long number) {
    return ApiException.missing("dead letter", prefix + number);
  }

  private DeadLetter letter(ResultSet row, @Nullable Object message) throws SQLException {
    return new DeadLetter(
        prefix + row.getLong("id"),
        JdbcColumnConverter.instant(row, "failed"),
        row.getString("queue"),
        row.getString("fault"),
        row.getInt("bytes"),
        JdbcColumnConverter.timeOrNull(row, "replayed"),
        message);
  }

  private static StoredMessage stored(ResultSet row) throws SQLException {
    var queue = new DurableQueue<>(row.getString("queue"), byte[].class, row.getBoolean("ordered"));
    return new StoredMessage(queue, row.getBytes("body"), message(row));
  }

  private static Optional<Object> message(ResultSet row) throws SQLException {
    String kind = row.getString("kind");
    byte[] body = row.getBytes("body");
    try {
      return Stream.<Class<?>>concat(
              Stream.of(Batch.class), BrokerDestinations.FIXED.stream().map(DurableQueue::type))
          .filter(type -> type.getSimpleName().equals(kind))
          .findFirst()
          .map(type -> SmileMessageCodec.SMILE.readValue(body, type));
    } catch (JacksonException unreadable) {
      return Optional.empty();
    }
  }
}
