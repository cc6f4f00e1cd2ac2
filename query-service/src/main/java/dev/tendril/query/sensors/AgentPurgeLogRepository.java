package dev.tendril.query.sensors;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.AgentPurgeNotice;
import dev.tendril.model.events.Purge;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Records deletions of subjects for agents to fetch, and unlists those subjects' sensors. */
@Component
public final class AgentPurgeLogRepository {
  private static final int MOST_AT_ONCE = 2_000;

  private final JdbcClient db;
  private final TransactionTemplate transactions;

  AgentPurgeLogRepository(JdbcClient db, TransactionTemplate transactions) {
    this.db = db;
    this.transactions = transactions;
  }

  public void add(Purge purge) {
    SubjectId subject = purge.subject();
    Instant at = purge.at();
    transactions.executeWithoutResult(
        status -> {
          db.sql("LOCK agent_tombstones IN EXCLUSIVE MODE").update();
          // Numbers follow the clock, so they still increase after a restore from a backup.
          db.sql(
                  """
                  INSERT INTO agent_tombstones AS t
                  SELECT ?, greatest(max(number) + 1, ?), ? FROM agent_tombstones
                  ON CONFLICT (hash) DO UPDATE SET number = excluded.number, purged = excluded.purged
                  WHERE t.purged < excluded.purged
                  """)
              .params(AgentPurgeNotice.hash(subject), EpochMicros.of(at), Timestamp.from(at))
              .update();
          String delete = "DELETE FROM topology_sensors WHERE id = ? AND lower(type) = lower(?)";
          db.sql(delete).params(subject.id(), subject.type()).update();
          String unmount =
              "UPDATE topology_agents SET report = report - 'mountedOn' WHERE lower(report ->> 'mountedOn') = lower(?)";
          db.sql(unmount).param(subject.toString()).update();
        });
  }

  /** Returns the deletions after a number, and blocks new ones until the transaction ends. */
  List<AgentPurgeNotice> after(long number) {
    db.sql("LOCK agent_tombstones IN ROW SHARE MODE").update();
    String sql = "SELECT * FROM agent_tombstones WHERE number > ? ORDER BY number LIMIT ?";
    return db.sql(sql).params(number, MOST_AT_ONCE).query(AgentPurgeNotice.class).list();
  }
}
