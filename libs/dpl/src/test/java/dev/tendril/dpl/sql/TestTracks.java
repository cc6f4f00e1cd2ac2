package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.sql.MovementOracle.Fix;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Vans' tracks and zones, to query and to compare with the oracle. */
final class TestTracks {
  static final Instant START = Instant.parse("2026-03-02T00:00:00Z");
  private static final Map<String, ValueKind> VAN =
      Map.of(
          "location", ValueKind.POINT, "accuracy", ValueKind.NUMBER, "battery", ValueKind.NUMBER);
  private static final TypeCatalog CATALOG =
      new TypeCatalog(
          List.of(
              new SubjectType("Van", null, null, Map.of(), VAN),
              new SubjectType("Zone", null, null, Map.of(), Map.of("area", ValueKind.TEXT))));

  /** The points whose steps east and north from the centre add up to no more than its reach. */
  private record Diamond(double lat, double lon, double reach) {
    boolean holds(Point point) {
      return Math.abs(point.lat() - lat) + Math.abs(Math.IEEEremainder(point.lon() - lon, 360))
          <= reach;
    }
  }

  final Map<String, List<Fix>> tracks = new TreeMap<>();
  private final Map<String, Diamond> zones = new TreeMap<>();
  private final TestLifelog lifelog = new TestLifelog();

  /** The tables of the latest query. */
  TableLifelog tables;

  void fix(String van, Instant time, Point at) {
    tracks.computeIfAbsent(van, key -> new ArrayList<>()).add(new Fix(time, at));
    reading(van, time, Map.of("location", at));
  }

  /** Adds a reading that the oracle does not see. */
  void reading(String van, Instant time, Map<String, Object> values) {
    lifelog.readings.add(
        new TestLifelog.Row(new SubjectId("Van", van), time, new ItemValues(values)));
  }

  void zone(String id, double lat, double lon, double reach) {
    zones.put(id, new Diamond(lat, lon, reach));
    double west = Math.IEEEremainder(lon - reach, 360);
    double east = Math.IEEEremainder(lon + reach, 360);
    String area =
        String.format(
            Locale.ROOT,
            "POLYGON((%1$.12f %4$.12f, %2$.12f %5$.12f, %3$.12f %4$.12f, %2$.12f %6$.12f, %1$.12f %4$.12f))",
            west,
            Math.IEEEremainder(lon, 360),
            east,
            lat,
            lat - reach,
            lat + reach);
    lifelog.subjects.add(
        new TestLifelog.Row(
            new SubjectId("Zone", id), START, new ItemValues(Map.of("area", area))));
  }

  List<List<Object>> rows(String query) {
    SubjectId self = new SubjectId("Van", "v0");
    QueryPlan plan = DplCompiler.oneOff(query, AnalysisContext.of(CATALOG).withSelf("Van"));
    tables = lifelog.tables(CATALOG, START);
    return TableLifelog.rows(new SqlStatement(tables, plan, CATALOG, new Object[0], self, START));
  }

  /** Returns how many stops, trips and visits there are. */
  List<Integer> checkAgainstOracle(int radius, int seconds) {
    List<MovementOracle> oracles = new ArrayList<>();
    tracks.forEach((van, fixes) -> oracles.add(new MovementOracle(van, fixes, radius, seconds)));
    String stays = "(Van, %d m, %d s) ORDER BY id, started, ended".formatted(radius, seconds);
    return List.of(
        check("SELECT * FROM STOPS" + stays, oracles, oracle -> oracle.stops),
        check("SELECT * FROM TRIPS" + stays, oracles, oracle -> oracle.trips),
        check(
            "SELECT * FROM VISITS(Van, Zone) ORDER BY id, zone, started",
            oracles,
            oracle ->
                zones.entrySet().stream()
                    .flatMap(zone -> oracle.visits(zone.getKey(), zone.getValue()::holds).stream())
                    .toList()));
  }

  private int check(
      String query,
      List<MovementOracle> oracles,
      Function<MovementOracle, List<List<Object>>> rows) {
    List<List<Object>> expected =
        oracles.stream().flatMap(oracle -> rows.apply(oracle).stream()).toList();
    assertClose(rows(query), expected);
    return expected.size();
  }

  static void assertClose(List<List<Object>> actual, List<List<Object>> expected) {
    for (int row = 0; row < Math.min(actual.size(), expected.size()); row++) {
      for (int column = 0; column < expected.get(row).size(); column++) {
        Object found = actual.get(row).get(column);
        Object wanted = expected.get(row).get(column);
        String rows = actual.get(row) + " against " + expected.get(row);
        if (wanted instanceof Double number) {
          assertThat((Double) found).as(rows).isCloseTo(number, within(1e-3));
        } else if (wanted instanceof Point point) {
          assertThat(point.distanceTo((Point) found)).as(rows).isLessThan(1e-3);
        } else {
          assertThat(found).as(rows).isEqualTo(wanted);
        }
      }
    }
    assertThat(actual.size()).isEqualTo(expected.size());
  }
}
