package dev.tendril.history.duckdb;

import java.sql.SQLException;
import java.util.List;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/** The result of a running statement, read a chunk of up to 2,048 rows at a time. */
public final class ChunkCursor implements AutoCloseable {
  private final DuckDbSession session;
  private final DuckDBPreparedStatement statement;
  private final DuckDBChunkedResult result;

  ChunkCursor(DuckDbSession session, DuckDBPreparedStatement statement, List<?> parameters)
      throws SQLException {
    this.session = session;
    this.statement = statement;
    try {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parameters.get(i));
      }
      result = statement.query();
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw session.translate(e);
    }
  }

  /** The next chunk, which is valid until the next call; null at the end. */
  public @Nullable DuckDBDataChunkReader next() {
    session.checkDeadline();
    try {
      if (result.nextChunk()) {
        return result.chunk();
      }
      HiddenDriverMethods.checkError(result);
      return null;
    } catch (SQLException | RuntimeException e) {
      throw session.translate(e);
    }
  }

  @Override
  public void close() {
    try {
      statement.close();
    } catch (SQLException e) {
      throw session.translate(e);
    }
  }
}
