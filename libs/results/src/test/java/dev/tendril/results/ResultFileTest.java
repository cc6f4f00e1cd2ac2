package dev.tendril.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ResultFileTest {
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00.000001Z");
  private static final List<ResultColumn> COLUMNS =
      List.of(
          new ResultColumn("=\"$1\"", DplType.TEXT),
          new ResultColumn("at", DplType.POINT),
          new ResultColumn("AT_LAT", DplType.DISTANCE),
          new ResultColumn("time", DplType.TIME),
          new ResultColumn("on", DplType.BOOLEAN),
          new ResultColumn("extra", DplType.JSON));
  private static final List<List<Object>> ROWS =
      List.of(
          List.of("=1+1", new Point(60.5, -25), -3.0, NOON, true, List.of(1L, "a")),
          Arrays.asList("007", null, null, null, null, null));

  @TempDir static Path folder;

  @Test
  void csvKeepsTextAsTextAndSplitsPoints() throws IOException {
    assertThat(text(ResultFormat.CSV, COLUMNS, ROWS).lines())
        .containsExactly(
            "\"'=\"\"$1\"\"\",at_lat_,at_lon,AT_LAT,time,on,extra",
            "'=1+1,60.5,-25,-3,2026-05-01T12:00:00.000001Z,true,\"[1,\"\"a\"\"]\"",
            "\"007\",,,,,,");
  }

  @Test
  void anImpossiblePositionInJsonStaysAnObject() {
    Map<String, Object> impossible = Map.of("lat", 91, "lon", 181);

    assertThat(new ResultColumn("fix", DplType.JSON).valueIn(Map.of("fix", impossible)))
        .isEqualTo(impossible);
  }

  @Test
  void aRowOfOneNullIsNoEmptyLine() throws IOException {
    assertThat(
            text(ResultFormat.CSV, COLUMNS.subList(3, 4), List.of(Arrays.asList((Object) null)))
                .lines())
        .containsExactly("time", "\"\"");
  }

  @Test
  void geoJsonTakesItsGeometryFromThePoints() throws IOException {
    JsonNode features =
        JsonMappers.TEXT.readTree(text(ResultFormat.GEOJSON, COLUMNS, ROWS)).path("features");

    assertThat(features.get(0).path("geometry"))
        .hasToString("{\"type\":\"Point\",\"coordinates\":[-25.0,60.5]}");
    assertThat(features.get(0).path("properties").propertyNames())
        .containsExactly("=\"$1\"", "AT_LAT", "time", "on", "extra");
    assertThat(features.get(1).get("geometry").isNull()).isTrue();
  }

  @Test
  void geoJsonWithNoPointsTakesAPolygon() throws IOException {
    var columns =
        List.of(new ResultColumn("name", DplType.TEXT), new ResultColumn("area", DplType.JSON));
    var row = List.<Object>of("Polygon Street", "POLYGON((0 0, 2 0, 0 1, 0 0))");

    assertThat(text(ResultFormat.GEOJSON, columns, List.of(row)))
        .contains("\"coordinates\":[[[0.0,0.0],[2.0,0.0],[0.0,1.0],[0.0,0.0]]]")
        .contains("\"properties\":{\"name\":\"Polygon Street\"}");
  }

  @Test
  void parquetKeepsTypesAndNames() throws Exception {
    assertThat(
            fromParquet(
                COLUMNS,
                ROWS,
                "SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM '%s')"))
        .containsExactly(
            "=\"$1\" VARCHAR",
            "at_lat_ DOUBLE",
            "at_lon DOUBLE",
            "AT_LAT DOUBLE",
            "time TIMESTAMP WITH TIME ZONE",
            "on BOOLEAN",
            "extra VARCHAR");
    assertThat(
            fromParquet(
                COLUMNS,
                ROWS,
                "SELECT concat_ws('|', #1, #2, #3, #4, epoch_us(#5), #6, #7) FROM '%s'"))
        .containsExactly("=1+1|60.5|-25.0|-3.0|" + EpochMicros.of(NOON) + "|true|[1,\"a\"]", "007");
    assertThat(fromParquet(COLUMNS, List.of(), "SELECT count(*) FROM '%s'")).containsExactly("0");
  }

  @Test
  void parquetKeepsTheOrderOfManyRows() throws Exception {
    var rows = IntStream.range(0, 300_000).mapToObj(n -> List.<Object>of((double) n)).toList();
    String inPlace =
        "SELECT count(*) FROM read_parquet('%s', file_row_number = true) WHERE n = file_row_number";

    assertThat(fromParquet(List.of(new ResultColumn("n", DplType.NUMBER)), rows, inPlace))
        .containsExactly("300000");
  }

  @Test
  void aFileThatGrowsTooLargeIsRefusedAndDeleted() throws IOException {
    Path path = folder.resolve("large.tmp");
    List<Object> row = List.of("a".repeat(4_000_000));
    try (ResultFile file = new ResultFile(ResultFormat.PARQUET, path)) {
      file.start(COLUMNS.subList(0, 1));
      assertThatThrownBy(() -> IntStream.range(0, 65).forEach(n -> file.add(row)))
          .hasMessageContaining("256 MB");
    }
    assertThat(folder).isDirectoryNotContaining("glob:**large.tmp");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
                  | */*                                   | JSON
                  | text/html                             | JSON
                  | */*, text/csv                         | CSV
                  | text/csv;q=0.5, application/json      | JSON
                  | application/geo+json, text/csv;q=0    | GEOJSON
          Parquet | text/csv                              | PARQUET
          """)
  void theFormatIsNamedOrAccepted(String name, String accept, ResultFormat chosen) {
    assertThat(ResultFormat.choose(name, accept)).isEqualTo(chosen);
  }

  private static String text(
      ResultFormat format, List<ResultColumn> columns, List<List<Object>> rows) throws IOException {
    try (ResultFile file = written(format, columns, rows)) {
      return Files.readString(file.finish());
    }
  }

  private static List<String> fromParquet(
      List<ResultColumn> columns, List<List<Object>> rows, String sql) throws Exception {
    try (ResultFile file = written(ResultFormat.PARQUET, columns, rows);
        var duckDb = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duckDb.createStatement();
        var found = statement.executeQuery(sql.formatted(file.finish()))) {
      List<String> values = new ArrayList<>();
      while (found.next()) {
        values.add(found.getString(1));
      }
      return values;
    }
  }

  /** It starts twice, as when a query runs again with more memory. */
  private static ResultFile written(
      ResultFormat format, List<ResultColumn> columns, List<List<Object>> rows) {
    ResultFile file = new ResultFile(format, folder.resolve(UUID.randomUUID() + ".parquet"));
    file.start(columns);
    rows.stream().limit(1).forEach(file::add);
    file.start(columns);
    rows.forEach(file::add);
    return file;
  }
}
