package dev.tendril.history.duckdb;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.jspecify.annotations.Nullable;

/** The table function through which DuckDB reads {@link SuppliedRows}, named by a handle. */
final class SuppliedRowsFunction
    implements DuckDBTableFunction<
        SuppliedRowsFunction.Source<?>, SuppliedRowsFunction.Scan<?>, Object> {
  private static final String NAME = "supplied_rows";
  private static final int CHUNK_BYTES = 2 << 20;
  private static final AtomicLong HANDLES = new AtomicLong();
  private static final Map<Long, Source<?>> SOURCES = new ConcurrentHashMap<>();

  record Source<T>(SuppliedRows<T> table, Consumer<Throwable> onFailure) {}

  /** One pass over the rows. */
  static final class Scan<T> {
    private final Source<T> source;
    private final Map<Long, SuppliedColumn<T>> wanted = new HashMap<>();
    private @Nullable Iterator<T> rows;

    Scan(Source<T> source, DuckDBTableFunctionInitInfo info) {
      this.source = source;
      List<SuppliedColumn<T>> columns = source.table().columns();
      for (long place = 0; place < info.getColumnCount(); place++) {
        // For a bare count, DuckDB may ask for a made-up column, which it does not read.
        long index = info.getColumnIndex(place);
        if (index >= 0 && index < columns.size()) {
          wanted.put(place, columns.get((int) index));
        }
      }
    }

    synchronized int fill(DuckDBDataChunkWriter out) {
      try {
        List<T> chunk = take(out.capacity());
        wanted.forEach((place, column) -> column.write(chunk, out.vector(place)));
        return chunk.size();
      } catch (RuntimeException | Error e) {
        source.onFailure().accept(e);
        throw e;
      }
    }

    private List<T> take(long most) {
      if (rows == null) {
        rows = source.table().rows().iterator();
      }
      List<T> chunk = new ArrayList<>();
      for (long bytes = 0; chunk.size() < most && bytes < CHUNK_BYTES && rows.hasNext(); ) {
        T row = rows.next();
        chunk.add(row);
        bytes += source.table().bytes().applyAsInt(row);
      }
      return chunk;
    }
  }

  static void register(Connection connection) throws SQLException {
    try (var function = DuckDBFunctions.tableFunction()) {
      function
          .withName(NAME)
          .withParameter(DuckDBColumnType.BIGINT)
          .withProjectionPushdown()
          .withFunction(new SuppliedRowsFunction())
          .register(connection);
    }
  }

  static long publish(SuppliedRows<?> rows, Consumer<Throwable> onFailure) {
    long handle = HANDLES.incrementAndGet();
    SOURCES.put(handle, new Source<>(rows, onFailure));
    return handle;
  }

  static String call(long handle) {
    return NAME + "(" + handle + ")";
  }

  static void withdraw(long handle) {
    SOURCES.remove(handle);
  }

  @Override
  public Source<?> bind(DuckDBTableFunctionBindInfo info) {
    Source<?> source = Objects.requireNonNull(SOURCES.get(info.getParameter(0).getLong()));
    source.table().columns().forEach(column -> info.addResultColumn(column.name(), column.type()));
    info.setCardinality(source.table().count(), false);
    return source;
  }

  @Override
  public Scan<?> init(DuckDBTableFunctionInitInfo info) {
    info.setMaxThreads(1);
    Source<?> source = info.getBindData();
    return new Scan<>(source, info);
  }

  @Override
  public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter out) {
    Scan<?> scan = info.getInitData();
    return scan.fill(out);
  }
}
