package dev.tendril.agent.store;

import dev.tendril.agent.store.SqliteTransaction.RowReader;
import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The agent's SQLite database: one connection, and one transaction at a time. Queued transactions
 * share a commit, since an SD card syncs only a few dozen times a second.
 */
public final class AgentDatabase implements AutoCloseable {
  private static final int MOST_IN_GROUP = 100;
  private static final int SPARE_PAGES = 250;

  /** The transactions that share a commit. */
  private static final class CommitGroup {
    final CompletableFuture<Void> committed = new CompletableFuture<>();
    final List<Runnable> afterCommit = new ArrayList<>();
    final List<Runnable> undoing = new ArrayList<>();
    int size;
  }

  private final LockedDataFolder folder;
  private final Connection connection;
  private final SqliteTransaction sql;
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable CommitGroup group;
  private boolean closed;

  public AgentDatabase(Path data) {
    folder = new LockedDataFolder(data);
    try {
      connection = folder.connect();
    } catch (SQLException e) {
      folder.close();
      throw new BadInputException(
          "The file in %s cannot be opened: %s".formatted(data, e.getMessage()));
    }
    sql = new SqliteTransaction(connection);
    try {
      sql.script(
          """
          PRAGMA auto_vacuum = INCREMENTAL;
          PRAGMA journal_mode = WAL;
          PRAGMA journal_size_limit = 8000000;
          PRAGMA synchronous = FULL;
          -- On macOS a plain fsync leaves the data in the drive's cache.
          PRAGMA fullfsync = ON;
          PRAGMA secure_delete = ON;
          PRAGMA temp_store = MEMORY;
          CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL);
          CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
          """);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public Path folder() {
    return folder.path();
  }

  /** Runs the feature's migration scripts that have not yet run. Never edit a released script. */
  public void migrate(String part, String... scripts) {
    run(
        sql -> {
          int version = (int) sql.number("SELECT version FROM versions WHERE part = ?", part);
          if (version > scripts.length) {
            throw new BadInputException(
                "%s was written by a newer Tendril. Upgrade this agent.".formatted(folder()));
          }
          if (version < scripts.length) {
            Arrays.stream(scripts).skip(version).forEach(sql::script);
            sql.update("REPLACE INTO versions VALUES (?, ?)", part, scripts.length);
          }
        });
  }

  /** Reads from a key-value table, which serves features that need no table of their own. */
  public Optional<String> note(String name) {
    return first("SELECT value FROM notes WHERE name = ?", row -> row.getString(1), name);
  }

  public void note(String name, String value) {
    update("REPLACE INTO notes VALUES (?, ?)", name, value);
  }

  public <T> Optional<T> readJsonNote(String name, Class<T> type) {
    return note(name).map(json -> JsonMappers.TEXT.readValue(json, type));
  }

  public void writeJsonNote(String name, Object value) {
    note(name, JsonMappers.TEXT.writeValueAsString(value));
  }

  /** Runs one SQL statement in a transaction, which is on disk when this returns. */
  public void update(String statement, @Nullable Object... arguments) {
    run(sql -> sql.update(statement, arguments));
  }

  public <T> List<T> list(String query, RowReader<T> row, @Nullable Object... arguments) {
    return get(sql -> sql.list(query, row, arguments));
  }

  public <T> Optional<T> first(String query, RowReader<T> row, @Nullable Object... arguments) {
    return get(sql -> sql.first(query, row, arguments));
  }

  /** The same as {@link #get}, for work without a result. */
  public void run(Consumer<SqliteTransaction> work) {
    get(
        sql -> {
          work.accept(sql);
          return true;
        });
  }

  /**
   * Runs the work in a transaction, which is on disk when this returns. A nested call joins the
   * outer transaction. The work blocks all other transactions, so it must not wait for the network.
   * Take any other lock inside the work, never around this call.
   *
   * @throws ApiException 503 if the disk is full or failing; nothing is then changed
   */
  public <T> T get(Function<SqliteTransaction, T> work) {
    CommitGroup mine;
    T result;
    lock.lock();
    try {
      mine = joined();
      result = step(mine, work);
    } finally {
      leave();
    }
    if (!lock.isHeldByCurrentThread()) {
      awaitCommit(mine);
    }
    return result;
  }

  /** Runs the action after the current transaction commits. It must be fast and run no SQL. */
  public void afterCommit(Runnable action) {
    current().afterCommit.add(action);
  }

  /** Runs the action if the current transaction rolls back, to undo changes made in memory. */
  public void onRollback(Runnable action) {
    current().undoing.add(action);
  }

  /** Checkpoints and empties the write-ahead log. Until then, deleted data remains on disk. */
  public void truncateWal() {
    exclusively(() -> sql.script("PRAGMA wal_checkpoint(TRUNCATE)"));
  }

  /** Gives up to 20 MB of free pages back to the disk. */
  public void shrink() {
    exclusively(
        () -> {
          if (sql.number("PRAGMA freelist_count") > SPARE_PAGES) {
            sql.script("PRAGMA incremental_vacuum(5000)");
          }
        });
  }

  @Override
  public void close() {
    exclusively(
        () -> {
          closed = true;
          try (folder) {
            connection.close();
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        });
  }

  private void exclusively(Runnable work) {
    lock.lock();
    try {
      commit();
      if (!closed) {
        work.run();
      }
    } finally {
      lock.unlock();
    }
  }

  private CommitGroup joined() {
    if (closed) {
      throw new ApiException(503, "The agent is stopping.");
    }
    if (group == null) {
      if (lock.getHoldCount() > 1) {
        throw new ApiException(503, "The agent could not write to its disk.");
      }
      sql.update("BEGIN");
      group = new CommitGroup();
    }
    return group;
  }

  private CommitGroup current() {
    if (!lock.isHeldByCurrentThread()) {
      throw new IllegalStateException("Call this within a transaction.");
    }
    return joined();
  }

  private <T> T step(CommitGroup mine, Function<SqliteTransaction, T> work) {
    int actions = mine.afterCommit.size();
    int undoings = mine.undoing.size();
    try {
      sql.update("SAVEPOINT step");
      T result = work.apply(sql);
      sql.update("RELEASE step");
      return result;
    } catch (RuntimeException | Error failure) {
      if (group == mine) {
        mine.afterCommit.subList(actions, mine.afterCommit.size()).clear();
        undo(mine.undoing.subList(undoings, mine.undoing.size()));
        try {
          sql.script("ROLLBACK TO step; RELEASE step;");
        } catch (RuntimeException wholeIsGone) {
          // On a full disk SQLite may have rolled back every transaction of the commit group.
          abandon(mine, failure instanceof ApiException problem ? problem : wholeIsGone);
        }
      }
      throw failure;
    }
  }

  /** Unlocks. Commits only if no thread is queued to share the commit, or the group is full. */
  private void leave() {
    try {
      if (group != null
          && lock.getHoldCount() == 1
          && (++group.size >= MOST_IN_GROUP || !lock.hasQueuedThreads())) {
        commit();
      }
    } finally {
      lock.unlock();
    }
  }

  private void commit() {
    CommitGroup ending = group;
    if (ending == null) {
      return;
    }
    try {
      sql.update("COMMIT");
    } catch (RuntimeException failure) {
      abandon(ending, failure);
      return;
    }
    group = null;
    ending.afterCommit.forEach(AgentDatabase::guarded);
    ending.committed.complete(null);
  }

  private void abandon(CommitGroup failed, RuntimeException failure) {
    group = null;
    try {
      sql.script("ROLLBACK");
    } catch (RuntimeException alreadyRolledBack) {
      // SQLite has already rolled back.
    }
    undo(failed.undoing);
    failed.committed.completeExceptionally(failure);
  }

  private static void undo(List<Runnable> actions) {
    while (!actions.isEmpty()) {
      guarded(actions.remove(actions.size() - 1));
    }
  }

  /** Logs a callback's exception, which would otherwise leave other transactions waiting. */
  private static void guarded(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      System.getLogger("agent").log(Level.ERROR, "A transaction callback failed", e);
    }
  }

  private static void awaitCommit(CommitGroup group) {
    try {
      group.committed.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
