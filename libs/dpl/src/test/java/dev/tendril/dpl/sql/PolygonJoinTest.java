package dev.tendril.dpl.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The index on WITHIN finds what the evaluator finds by testing every pair. */
class PolygonJoinTest {
  private static final Random RANDOM = new Random(1);
  private static final TestLifelog lifelog = new TestLifelog();

  /** Zones of many sizes, and points, around the 180th meridian and around Greenwich. */
  @BeforeAll
  static void load() {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      Object location = i == 0 ? "nowhere" : somewhere();
      String zone = i == 0 ? "POLYGON((" : zone(somewhere(), 4 / Math.pow(2, i % 6));
      rows.add(row("Other", i, Map.of("location", location, "k", i % 3)));
      rows.add(row("Thing", i, Map.of("t", zone, "location", somewhere(), "k", i % 3)));
    }
    rows.add(row("Thing", 60, Map.of("t", "POLYGON((-180 0, 180 0, 180 90, -180 90, -180 0))")));
    rows.add(row("Other", 60, Map.of("location", new Point(0.5, 180))));
    rows.add(row("Other", 61, Map.of("location", new Point(0.5, -180))));
    lifelog.load(rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT v.id, z.id FROM Other v, Thing z WHERE WITHIN(v.location, z.t)",
        "SELECT v.id, z.id FROM Thing z, HISTORY(Other) v WHERE WITHIN(v.location, z.t) AND v.k > 0 AND v.k <> z.k",
        "SELECT v.id, z.id FROM Other v LEFT JOIN Thing z ON WITHIN(v.location, z.t) AND z.k = 2",
        "SELECT z.id, COUNT(v.id) FROM Thing z LEFT JOIN Other v ON WITHIN(v.location, z.t) GROUP BY z.id",
        "SELECT v.id FROM Other v WHERE NOT EXISTS (SELECT * FROM Thing z WHERE WITHIN(v.location, z.t) AND z.k = 2)",
        "SELECT v.id, EXISTS (SELECT * FROM Thing z WHERE WITHIN(v.location, z.t) AND z.k = 2) AS x FROM Other v WHERE x OR v.k = 1",
        "SELECT a.id, b.id, z.id FROM Other a, Thing z, Other b WHERE WITHIN(a.location, z.t) AND WITHIN(b.location, z.t) AND z.k = 2",
        "SELECT a.id, b.id, z.id FROM Other a, Other b, Thing z WHERE DIFF(a.location, b.location) < 60 km AND WITHIN(b.location, z.t) AND z.k = 2"
      })
  void findsEveryPairOnce(String query) {
    List<List<Object>> expected = new BruteForceRunner(lifelog, query).rows();

    assertThat(lifelog.run(query)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(expected).hasSizeGreaterThan(10);
    assertThat(lifelog.sql(query).text()).contains("USING (size, i, j)");
  }

  private static Point somewhere() {
    double lon = 180 * RANDOM.nextInt(2) + RANDOM.nextDouble(-2, 2);
    return new Point(RANDOM.nextDouble(-2, 2), Math.IEEEremainder(lon, 360));
  }

  private static String zone(Point centre, double radius) {
    StringJoiner corners = new StringJoiner(", ", "POLYGON((", "))");
    for (int corner = 0; corner < 7; corner++) {
      double reach = radius * RANDOM.nextDouble(0.3, 1);
      double lon = centre.lon() + reach * Math.cos(corner * 0.9);
      double lat = centre.lat() + reach * Math.sin(corner * 0.9);
      corners.add(Math.IEEEremainder(lon, 360) + " " + lat);
    }
    return corners.toString();
  }

  private static TestLifelog.Row row(String type, int number, Map<String, Object> items) {
    return new TestLifelog.Row(
        new SubjectId(type, "s" + number), TestLifelog.NOW, ItemValues.of(items));
  }
}
