package dev.tendril.query.watchdogs;

import dev.tendril.model.VerdictUpdate;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Holds the committed results of an engine's watchdogs (standing queries) until the broker confirms
 * them.
 */
@Component
final class WatchdogOutbox {
  /** The approximate size limit of one message, in characters. */
  private static final int MESSAGE_SIZE = 250_000;

  private static final int READ_AT_ONCE = 8;

  /** It does not wait for the disk: a message that a crash restores is a harmless duplicate. */
  private static final String DELETE =
      """
      DELETE FROM watchdog_outbox WHERE engine = ? AND serial = ?
      RETURNING set_config('synchronous_commit', 'off', true)
      """;

  record PendingMessage(long serial, Matches matches) {}

  private final JdbcClient db;
  private final BrokerClient broker;

  WatchdogOutbox(JdbcClient db, BrokerClient broker) {
    this.db = db;
    this.broker = broker;
  }

  /**
   * Call in the transaction that stores the engine's state. Verdicts (subscriptions' overall
   * states) are queued before matches, so no notification arrives ahead of the state it implies.
   */
  List<PendingMessage> add(String engine, List<VerdictUpdate> verdicts, List<Match> matches) {
    List<PendingMessage> added = new ArrayList<>();
    Matches message = empty();
    int size = 0;
    int count = verdicts.size() + matches.size();
    for (int i = 0; i < count; i++) {
      if (i < verdicts.size()) {
        message.verdicts().add(verdicts.get(i));
        size += verdicts.get(i).size();
      } else {
        Match match = matches.get(i - verdicts.size());
        message.matches().add(match);
        size += size(match);
      }
      if (size >= MESSAGE_SIZE || i == count - 1) {
        String sql = "INSERT INTO watchdog_outbox (engine, body) VALUES (?, ?) RETURNING serial";
        byte[] body = SmileMessageCodec.SMILE.writeValueAsBytes(message);
        long serial = db.sql(sql).params(engine, body).query(Long.class).single();
        added.add(new PendingMessage(serial, message));
        message = empty();
        size = 0;
      }
    }
    return added;
  }

  /** Reads and sends all of an engine's stored messages. */
  void relay(String engine) {
    List<PendingMessage> messages;
    do {
      messages =
          db.sql("SELECT serial, body FROM watchdog_outbox WHERE engine = ? ORDER BY 1 LIMIT ?")
              .params(engine, READ_AT_ONCE)
              .query(
                  (row, index) ->
                      new PendingMessage(
                          row.getLong(1),
                          SmileMessageCodec.SMILE.readValue(row.getBytes(2), Matches.class)))
              .list();
      send(engine, messages);
    } while (messages.size() == READ_AT_ONCE);
  }

  /**
   * Sends an engine's oldest messages, each after the previous one is confirmed. So even an
   * instance that has lost its lease can only duplicate a match, never reorder matches.
   */
  void send(String engine, List<PendingMessage> oldest) {
    for (PendingMessage pending : oldest) {
      broker.send(BrokerDestinations.MATCHES, pending.matches());
      db.sql(DELETE).params(engine, pending.serial()).query(row -> {});
    }
  }

  /** The serial number of the newest unsent message, or 0 if there is none. */
  long newest() {
    String sql = "SELECT coalesce(max(serial), 0) FROM watchdog_outbox";
    return db.sql(sql).query(Long.class).single();
  }

  boolean sentUpTo(long serial) {
    String sql = "SELECT NOT EXISTS (SELECT FROM watchdog_outbox WHERE serial <= ?)";
    return db.sql(sql).param(serial).query(Boolean.class).single();
  }

  private static Matches empty() {
    return new Matches(Matches.HUB, new ArrayList<>(), null, new ArrayList<>());
  }

  private static int size(Match match) {
    return 200 + Objects.toString(match.row()).length() + Objects.toString(match.params()).length();
  }
}
