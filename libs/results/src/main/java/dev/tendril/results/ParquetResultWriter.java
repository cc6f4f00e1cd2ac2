package dev.tendril.results;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.history.duckdb.DuckDb;
import dev.tendril.history.duckdb.DuckDbSession;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.duckdb.SuppliedColumn;
import dev.tendril.history.duckdb.SuppliedRows;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.ValueKind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;

/** Writes Parquet through DuckDB. DuckDB pulls its rows, so they first go to a file of JSON. */
final class ParquetResultWriter implements ResultRowWriter {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);

  /** A file within both of these is converted in the small DuckDB that a second query gets. */
  private static final long SMALL_BYTES = 2 << 20;

  private static final int FEW_COLUMNS = 50;
  private static final String COPY =
      """
      COPY (SELECT * FROM %s) TO %s (
        FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE_BYTES '12MB', USE_TMP_FILE false)
      """;

  private final Path json;
  private final Path parquet;
  private final SequenceWriter spool;
  private final FlatResultColumns flat;
  private long count;

  /** {@code out} writes the file {@code json}. DuckDB may use the folder of {@code parquet}. */
  ParquetResultWriter(OutputStream out, Path json, Path parquet, List<ResultColumn> columns) {
    this.json = json;
    this.parquet = parquet;
    spool =
        JsonMappers.TEXT
            .writer()
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .writeValuesAsArray(out);
    flat = new FlatResultColumns(columns);
  }

  @Override
  public void write(List<? extends @Nullable Object> row) {
    List<@Nullable Object> cells = flat.cells(row);
    for (int i = 0; i < cells.size(); i++) {
      Object value = cells.get(i);
      if (value instanceof Instant time && flat.columns().get(i).type() == DplType.TIME) {
        cells.set(i, EpochMicros.of(time));
      } else if (flat.columns().get(i).kind() == ValueKind.JSON) {
        Object plain = DplValueConverter.json(value);
        cells.set(
            i,
            plain == null || plain instanceof String
                ? plain
                : JsonMappers.TEXT.writeValueAsString(plain));
      }
    }
    spool.write(cells);
    count++;
  }

  @Override
  public void finish() throws IOException {
    spool.close();
    List<SuppliedColumn<JsonNode>> columns =
        IntStream.range(0, flat.columns().size()).mapToObj(this::column).toList();
    try (MappingIterator<JsonNode> rows =
            JsonMappers.TEXT.readerFor(JsonNode.class).readValues(json);
        DuckDbSession session =
            DuckDb.querySession(
                Objects.requireNonNull(parquet.getParent()), new QueryDeadline(TIME_LIMIT))) {
      if (Files.size(json) > SMALL_BYTES || columns.size() > FEW_COLUMNS) {
        session.requireAllMemory();
      }
      String table =
          session.table(
              new SuppliedRows<>(() -> rows, count, columns, ParquetResultWriter::textLength));
      session.queryLong(COPY.formatted(table, session.bind(parquet.toString())));
    } catch (QueryLimitException e) {
      throw e.limit() == QueryLimitException.Limit.MEMORY_IN_USE
          ? new ApiException(
              429, "Other queries have the memory that Parquet needs. Try again later.")
          : new ApiException(
              422, "The result takes too much time or memory as Parquet. Narrow it, or use CSV.");
    }
  }

  private SuppliedColumn<JsonNode> column(int place) {
    ResultColumn column = flat.columns().get(place);
    return switch (column.kind()) {
      case NUMBER -> column(place, DuckDBColumnType.DOUBLE, JsonNode::asDouble);
      case BOOLEAN -> column(place, DuckDBColumnType.BOOLEAN, JsonNode::asBoolean);
      case TIME ->
          column(
              place,
              DuckDBColumnType.TIMESTAMP_WITH_TIME_ZONE,
              cell -> EpochMicros.toInstant(cell.asLong()));
      default -> column(place, DuckDBColumnType.VARCHAR, JsonNode::asString);
    };
  }

  private SuppliedColumn<JsonNode> column(
      int place, DuckDBColumnType type, Function<JsonNode, Object> value) {
    return new SuppliedColumn<>(
        flat.columns().get(place).name(),
        type,
        row -> row.path(place).isNull() ? null : value.apply(row.path(place)));
  }

  private static int textLength(JsonNode row) {
    return row.valueStream()
        .filter(JsonNode::isString)
        .mapToInt(cell -> cell.asString().length())
        .sum();
  }
}
