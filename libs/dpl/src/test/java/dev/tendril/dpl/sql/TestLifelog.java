package dev.tendril.dpl.sql;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ItemValues;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Readings, which the oracle reads from memory and SQL from tables. */
final class TestLifelog {
  static final Instant NOW = Instant.parse("2026-03-29T12:00:00Z");
  static final SubjectId SELF = new SubjectId("Thing", "s1");
  private static final Map<String, ValueKind> KINDS =
      Map.of(
          "n",
          ValueKind.NUMBER,
          "k",
          ValueKind.NUMBER,
          "t",
          ValueKind.TEXT,
          "b",
          ValueKind.BOOLEAN,
          "at",
          ValueKind.TIME,
          "location",
          ValueKind.POINT,
          "j",
          ValueKind.JSON);
  private static final Map<String, List<ValueKind>> MIXED =
      Map.of(
          "n",
          List.of(ValueKind.NUMBER, ValueKind.TEXT, ValueKind.BOOLEAN),
          "t",
          List.of(ValueKind.NUMBER, ValueKind.TEXT),
          "location",
          List.of(ValueKind.NUMBER, ValueKind.TEXT, ValueKind.POINT, ValueKind.JSON));
  static final TypeCatalog CATALOG =
      new TypeCatalog(
          List.of(
              new SubjectType("Thing", null, Duration.ofHours(3), KINDS, KINDS),
              new SubjectType(
                  "Part",
                  "Thing",
                  Duration.ofHours(1),
                  Map.of(),
                  seenWithCapitalN(),
                  new StalenessSettings(false, null, List.of("n", "T")),
                  Map.of()),
              new SubjectType("Other", null, null, KINDS, KINDS),
              new SubjectType(
                  "Loose",
                  null,
                  null,
                  Map.of("at", ValueKind.TIME),
                  KINDS,
                  StalenessSettings.UNSET,
                  MIXED)));

  record Row(SubjectId subject, Instant time, ItemValues items) {

    /** The row as current state. In every second subject, only the text has the row's time. */
    SubjectState state() {
      Map<String, Instant> older = new HashMap<>();
      if (subject.id().hashCode() % 2 == 0 && items.get("t") != null) {
        items.map().keySet().forEach(item -> older.put(item, time.minus(Duration.ofMinutes(50))));
        older.remove("t");
      }
      return new SubjectState(subject, time, time, items, older);
    }
  }

  final List<Row> readings = new ArrayList<>();
  final List<Row> subjects = new ArrayList<>();

  /** Each subject's last row is its current state. */
  void load(List<Row> rows) {
    Map<SubjectId, Row> last = new LinkedHashMap<>();
    rows.forEach(row -> last.put(row.subject(), row));
    readings.clear();
    readings.addAll(rows);
    subjects.clear();
    subjects.addAll(last.values());
  }

  TableLifelog tables(TypeCatalog catalog, Instant now) {
    return new TableLifelog(
        catalog,
        now,
        subjects.stream().map(Row::state).toList(),
        readings.stream()
            .map(row -> SubjectState.of(row.subject(), row.time(), row.time(), row.items()))
            .toList());
  }

  SqlStatement sql(String query) {
    return sql(tables(CATALOG, NOW), query);
  }

  static SqlStatement sql(TableLifelog tables, String query) {
    QueryPlan plan = plan(query);
    Object[] arguments = ParameterBinder.bind(plan, RandomDpl.PARAMS);
    return new SqlStatement(tables, plan, CATALOG, arguments, SELF, NOW);
  }

  List<List<Object>> run(String query) {
    return TableLifelog.rows(sql(query));
  }

  static QueryPlan plan(String query) {
    return DplCompiler.oneOff(
        query, AnalysisContext.of(CATALOG).withSelf(SELF.type()).given(RandomDpl.PARAMS));
  }

  private static Map<String, ValueKind> seenWithCapitalN() {
    Map<String, ValueKind> seen = new HashMap<>(KINDS);
    seen.put("N", seen.remove("n"));
    return seen;
  }
}
