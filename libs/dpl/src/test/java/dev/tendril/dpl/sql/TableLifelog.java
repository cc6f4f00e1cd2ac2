package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.math.BigDecimal;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;

/** A lifelog for one statement, which copies the rows of each scan to a plain DuckDB table. */
public final class TableLifelog implements LifelogSqlSnapshot {
  private static final DuckDBConnection DATABASE = open();
  private static final String ITEM =
      ", n# DOUBLE, t# VARCHAR, b# BOOLEAN, lat# DOUBLE, lon# DOUBLE, j# VARCHAR, k# BIGINT, k#_lat BIGINT, k#_lon BIGINT";

  final List<Object> values = new ArrayList<>();
  final List<ScanRequest> requests = new ArrayList<>();
  Runnable timeCheck = () -> {};

  private record SuppliedTable(
      String name, List<Map.Entry<String, DuckDBColumnType>> columns, Iterable<Object[]> rows) {}

  private final List<SuppliedTable> unfilled = new ArrayList<>();
  private int tables;
  private int filledScans;
  private final TypeCatalog catalog;
  private final Instant now;
  private final Collection<SubjectState> states;
  private final Collection<SubjectState> readings;

  /** Each reading is given as the state of a subject that has no other. */
  public TableLifelog(
      TypeCatalog catalog,
      Instant now,
      Collection<SubjectState> states,
      Collection<SubjectState> readings) {
    this.catalog = catalog;
    this.now = now;
    this.states = states;
    this.readings = readings;
  }

  public static List<List<Object>> rows(SqlStatement statement) {
    List<List<Object>> rows = new ArrayList<>();
    statement.run(rows::add);
    return rows;
  }

  @Override
  public Scan scan(ScanRequest request) {
    requests.add(request);
    List<Instant> times = rows(request).stream().map(this::time).sorted().toList();
    int table = requests.size();
    return new Scan(
        columns ->
            "SELECT type, id, make_timestamp(time) AS time, make_timestamp(received) AS received, stale, 'feed' AS source%s FROM scan%d"
                .formatted(
                    columns.stream()
                        .sorted()
                        .map(name -> ", " + name)
                        .collect(Collectors.joining()),
                    table),
        request.items().stream().map(item -> describe(request, item)).toList(),
        times.isEmpty() ? Instant.MIN : times.get(0),
        times.isEmpty() ? Instant.MAX : times.get(times.size() - 1));
  }

  @Override
  public Iterable<SubjectSpan> subjects(List<String> types, Set<String> ids) {
    return rows(new ScanRequest(PlanRelation.RowKind.HISTORY, types, ids, null, null, List.of()))
        .stream()
        .collect(
            Collectors.groupingBy(
                SubjectState::subject,
                Collectors.summarizingLong(row -> EpochMicros.of(row.time()))))
        .entrySet()
        .stream()
        .map(
            each ->
                new SubjectSpan(each.getKey(), each.getValue().getMin(), each.getValue().getMax()))
        .toList();
  }

  @Override
  public String table(
      List<Map.Entry<String, DuckDBColumnType>> columns, Iterable<Object[]> rows, long count) {
    String name = "supplied" + ++tables;
    unfilled.add(new SuppliedTable(name, columns, rows));
    return name;
  }

  @Override
  public String bind(Object value) {
    values.add(value);
    return "$" + values.size();
  }

  @Override
  public void query(String sql, Consumer<DuckDBDataChunkReader> chunks) {
    // DuckDB refuses a value that the statement does not mention.
    String everyValue =
        IntStream.rangeClosed(1, values.size())
            .mapToObj(n -> ", $" + n)
            .collect(Collectors.joining("", "WITH unused AS (SELECT 0", ") "));
    try (DuckDBConnection connection = DATABASE.duplicate()) {
      for (; filledScans < requests.size(); filledScans++) {
        fill(connection, "scan" + (filledScans + 1), requests.get(filledScans));
      }
      for (SuppliedTable table : List.copyOf(unfilled)) {
        if (sql.matches("(?s).*\\b" + table.name() + "\\b.*")) {
          fill(connection, table);
          unfilled.remove(table);
        }
      }
      try (var statement = connection.prepare(everyValue + "SELECT * FROM (" + sql + ")")) {
        for (int i = 0; i < values.size(); i++) {
          statement.setObject(i + 1, values.get(i));
        }
        try (var result = statement.query()) {
          while (result.nextChunk()) {
            chunks.accept(result.chunk());
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + " in " + sql, e);
    }
  }

  @Override
  public void checkTime() {
    timeCheck.run();
  }

  private List<SubjectState> rows(ScanRequest request) {
    return (request.rows() == PlanRelation.RowKind.STATE ? states : readings)
        .stream()
            .filter(row -> request.types().contains(row.subject().type()))
            .filter(row -> request.ids() == null || request.ids().contains(row.subject().id()))
            .filter(row -> request.from() == null || !row.time().isBefore(request.from()))
            .filter(row -> request.to() == null || row.time().isBefore(request.to()))
            .toList();
  }

  private ScannedItem describe(ScanRequest request, List<String> item) {
    List<Object> found =
        rows(request).stream().map(row -> value(row, item)).filter(Objects::nonNull).toList();
    Set<ValueKind> kinds = found.stream().map(ValueKind::of).collect(Collectors.toSet());
    List<BigDecimal> numbers =
        found.stream()
            .flatMap(
                each -> each instanceof Point p ? Stream.of(p.lat(), p.lon()) : Stream.of(each))
            .filter(Number.class::isInstance)
            .map(TableLifelog::decimal)
            .toList();
    int scale = Math.max(0, numbers.stream().mapToInt(BigDecimal::scale).max().orElse(0));
    boolean fits = numbers.stream().allMatch(number -> number.setScale(scale).precision() <= 15);
    return new ScannedItem(kinds, fits ? scale : -1);
  }

  private void fill(DuckDBConnection connection, String table, ScanRequest request)
      throws SQLException {
    try (var create = connection.createStatement()) {
      create.execute(
          "CREATE OR REPLACE TABLE %s (type VARCHAR, id VARCHAR, time BIGINT, received BIGINT, stale BOOLEAN%s)"
              .formatted(
                  table,
                  IntStream.range(0, request.items().size())
                      .mapToObj(i -> ITEM.replace("#", String.valueOf(i)))
                      .collect(Collectors.joining())));
    }
    List<ScannedItem> items = request.items().stream().map(it -> describe(request, it)).toList();
    try (DuckDBAppender out = connection.createAppender(table)) {
      for (SubjectState row : rows(request)) {
        out.beginRow().append(row.subject().type()).append(row.subject().id());
        out.append(EpochMicros.of(time(row)));
        out.append(EpochMicros.of(row.received())).append(catalog.isStale(row, now));
        for (int i = 0; i < items.size(); i++) {
          append(out, value(row, request.items().get(i)), items.get(i).scale());
        }
        out.endRow();
      }
    }
  }

  private static void fill(DuckDBConnection connection, SuppliedTable table) throws SQLException {
    String columns =
        table.columns().stream()
            .map(each -> each.getKey() + " " + each.getValue())
            .collect(Collectors.joining(", "));
    try (var create = connection.createStatement()) {
      create.execute("CREATE OR REPLACE TABLE %s (%s)".formatted(table.name(), columns));
    }
    try (DuckDBAppender out = connection.createAppender(table.name())) {
      for (Object[] row : table.rows()) {
        out.beginRow();
        for (Object cell : row) {
          if (cell instanceof Long whole) {
            out.append(whole);
          } else if (cell instanceof Double number) {
            out.append(number);
          } else if (cell instanceof Boolean truth) {
            out.append(truth);
          } else if (cell instanceof String text) {
            out.append(text);
          } else {
            out.appendNull();
          }
        }
        out.endRow();
      }
    }
  }

  private static void append(DuckDBAppender out, Object value, int scale) throws SQLException {
    out.append(value instanceof Number number ? Double.valueOf(number.doubleValue()) : null);
    out.append(value instanceof String text ? text : null);
    out.append(value instanceof Boolean truth ? truth : null);
    out.append(value instanceof Point point ? Double.valueOf(point.lat()) : null);
    out.append(value instanceof Point point ? Double.valueOf(point.lon()) : null);
    out.append(value == null ? null : JsonMappers.TEXT.writeValueAsString(value));
    out.append(value instanceof Number ? scaled(value, scale) : null);
    out.append(value instanceof Point point ? scaled(point.lat(), scale) : null);
    out.append(value instanceof Point point ? scaled(point.lon(), scale) : null);
  }

  private static Long scaled(Object number, int scale) {
    return scale < 0 ? null : decimal(number).movePointRight(scale).longValueExact();
  }

  private Instant time(SubjectState row) {
    return row.shownTime(catalog.staticProperties(row.subject().type()));
  }

  private static Object value(SubjectState row, List<String> spellings) {
    return spellings.stream()
        .map(row.values().map()::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static BigDecimal decimal(Object number) {
    return new BigDecimal(number.toString());
  }

  private static DuckDBConnection open() {
    try {
      var connection = DriverManager.getConnection("jdbc:duckdb:").unwrap(DuckDBConnection.class);
      try (var settings = connection.createStatement()) {
        settings.execute("SET GLOBAL TimeZone = 'Asia/Kathmandu'");
      }
      EngineCallFunctions.register(connection);
      return connection;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
