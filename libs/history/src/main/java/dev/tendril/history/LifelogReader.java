package dev.tendril.history;

import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.TypeStateCache;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.TypeCatalog;
import java.sql.ResultSet;
import java.util.Objects;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementCallback;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Where every read of the lifelog starts. Each sees all that was committed before it began. */
@Component
public final class LifelogReader {
  /** One round trip, where Spring would take three more to set the isolation and restore it. */
  private static final String BEGIN_SNAPSHOT =
      "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT * FROM lifelog.head";

  private final DataSource database;
  private final ChangeSetCache changeSets;
  private final SegmentCache segments;
  private final TypeCatalogReader types;
  private final ChangeLogReader log;
  private final CurrentStates states;
  private final TypeStateCache typeStates;
  private final TransactionTemplate newTransaction;

  public LifelogReader(
      DataSource database,
      PlatformTransactionManager transactions,
      ChangeSetCache changeSets,
      SegmentCache segments) {
    this.database = database;
    this.changeSets = changeSets;
    this.segments = segments;
    JdbcClient db = JdbcClient.create(database);
    types = new TypeCatalogReader(db);
    log = new ChangeLogReader(db, changeSets);
    states = new CurrentStates(db, log);
    typeStates = new TypeStateCache(segments);
    newTransaction = new TransactionTemplate(transactions);
    newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
  }

  public TypeCatalog catalog() {
    return types.catalog();
  }

  /** The number of the newest entry in the change log. */
  public long head() {
    return log.head().number();
  }

  /** Current state. It needs no snapshot, and joins the caller's transaction if there is one. */
  public CurrentStates states() {
    return states;
  }

  /**
   * Runs work on a consistent snapshot of the lifelog. The work's own SQL joins the same new
   * repeatable-read transaction.
   */
  public <T> T snapshot(Function<LifelogSnapshot, T> work) {
    return Objects.requireNonNull(
        newTransaction.execute(status -> work.apply(joinedAt(beginSnapshot()))));
  }

  /**
   * A snapshot that lasts as long as the caller's transaction, which must be repeatable-read or
   * hold the lock on the lifelog's head.
   */
  public LifelogSnapshot joined() {
    return joinedAt(log.head());
  }

  private LifelogHead beginSnapshot() {
    PreparedStatementCallback<LifelogHead> readHead =
        statement -> {
          statement.execute();
          statement.getMoreResults();
          ResultSet row = statement.getResultSet();
          row.next();
          return LifelogHead.of(row);
        };
    return new JdbcTemplate(database).execute(BEGIN_SNAPSHOT, readHead);
  }

  private LifelogSnapshot joinedAt(LifelogHead head) {
    if (!(TransactionSynchronizationManager.getResource(database)
        instanceof ConnectionHolder transaction)) {
      throw new IllegalStateException("There is no transaction to join");
    }
    JdbcClient db =
        JdbcClient.create(new SingleConnectionDataSource(transaction.getConnection(), true));
    return new LifelogSnapshot(db, head, new ChangeLogReader(db, changeSets), typeStates, segments);
  }
}
