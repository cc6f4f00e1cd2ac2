package dev.tendril.history;

import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.TypeStateCache;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.TypeCatalog;
import java.util.Objects;
import java.util.function.Function;
import javax.sql.DataSource;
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
  private final DataSource database;
  private final ChangeSetCache changeSets;
  private final SegmentCache segments;
  private final TypeCatalogReader types;
  private final ChangeLogReader log;
  private final CurrentStates states;
  private final TypeStateCache typeStates = new TypeStateCache();
  private final TransactionTemplate repeatable;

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
    repeatable = new TransactionTemplate(transactions);
    repeatable.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    repeatable.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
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
    return Objects.requireNonNull(repeatable.execute(status -> work.apply(joined())));
  }

  /**
   * A snapshot that lasts as long as the caller's transaction, which must be repeatable-read or
   * hold the lock on the lifelog's head.
   */
  public LifelogSnapshot joined() {
    if (!(TransactionSynchronizationManager.getResource(database)
        instanceof ConnectionHolder transaction)) {
      throw new IllegalStateException("There is no transaction to join");
    }
    JdbcClient db =
        JdbcClient.create(new SingleConnectionDataSource(transaction.getConnection(), true));
    return new LifelogSnapshot(db, new ChangeLogReader(db, changeSets), typeStates, segments);
  }
}
