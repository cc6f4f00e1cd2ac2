package dev.tendril.dpl.sql;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random data and expressions, biased to values on which Java and DuckDB tend to differ. */
final class RandomDpl {
  static final Map<String, Object> PARAMS =
      Map.of(
          "range",
          "150 m",
          "word",
          "'; DROP TABLE x; -- $1 ?",
          "zone",
          "Europe/Helsinki",
          "speed",
          "5.4 km/h",
          "count",
          3);

  private static final Object[] NUMBERS = {
    0,
    1,
    2,
    3,
    -1,
    -7,
    0.5,
    2.5,
    2.675,
    -0.1,
    1e-200,
    1e200,
    1e149,
    -1.7e308,
    9007199254740993L,
    1_774_000_000,
    "12",
    true
  };
  private static final Object[] TEXTS = {
    "",
    "a",
    "B",
    "ab",
    " a ",
    "Äiti",
    "İß",
    "\uFF5E",
    "😀a",
    "a%",
    "_\\",
    "12",
    " -1.5e3",
    "1e999",
    "TRUE",
    "2026-02-30T00:00:00Z",
    "2024-02-29t23:59:59.1234567z",
    7
  };
  private static final Object[] TIMES = {
    "2026-03-29T00:59:59Z",
    "2026-03-29T01:00:00.5Z",
    "2025-10-26T00:30:00Z",
    "2025-10-26 03:30:00+02:00",
    "1985-12-31T23:59:59.000001-03:30",
    "2100-02-29T00:00:00Z",
    "2026-01-01",
    "soon",
    5
  };
  private static final Object[] ODD_POINTS = {
    "here",
    3,
    Map.of("lat", 1, "lon", 2, "alt", 3),
    List.of(1, 2),
    new Point(1e-200, 0),
    new Point(0, 0),
    new Point(1, 2),
    new Point(2, 2),
    new Point(90, 0)
  };
  private static final Object NESTED =
      Map.of("Y", Map.of("z", List.of(2.5, "b"), "p", Map.of("lat", 60, "lon", 25.001)));
  private static final double[][] PLACES = {
    {60, 25}, {89.999, 0}, {-89.999, 100}, {0, 179.999}, {0, -179.999}
  };

  private static final Map<Character, List<String>> FORMS =
      Map.of(
          'N',
          List.of(
              "(#N + #N)",
              "(#N - #N)",
              "(#N * #N)",
              "(#N / #N)",
              "(#N % #N)",
              "(- #N)",
              "ABS(#N)",
              "SIGN(#N)",
              "FLOOR(#N)",
              "CEIL(#N)",
              "ROUND(#N)",
              "ROUND(#N, 2)",
              "SQRT(#N)",
              "LENGTH(#T)",
              "CAST(#T AS number)",
              "CAST(#B AS integer)",
              "CAST(#W AS number)",
              "CAST(#W - #W AS number)",
              "HOUR(#W, :zone)",
              "WEEKDAY(#W, 'America/St_Johns')",
              "DAY(#W)",
              "MINUTE(#W)",
              "MONTH(#W)",
              "YEAR(#W)",
              "SIN(#N)",
              "TAN(RADIANS(#N))",
              "DEGREES(ACOS(#N))",
              "ATAN2(#N, #N)",
              "(#N / 50 km/h)",
              "BEARING(#P, #P)",
              "CAST(DIFF(#P, 'POLYGON((24 59, 25 59, 25 61, 24 59))') AS number)",
              "LAT(#P)",
              "LON(#P)",
              "COALESCE(#N, #N)",
              "NULLIF(#N, #N)",
              "LEAST(#N, #N)",
              "CASE WHEN #B THEN #N ELSE #N END",
              "CASE #T WHEN #T THEN #N END"),
          'T',
          List.of(
              "(#T || #T)",
              "CONCAT(#T, #B)",
              "LOWER(#T)",
              "UPPER(#T)",
              "TRIM(#T)",
              "SUBSTRING(#T, #N)",
              "SUBSTRING(#T, #N, #N)",
              "REPLACE(#T, #T, #T)",
              "CAST(ROUND(#N % 1000, 3) AS text)",
              "CAST(#W AS text)",
              "GEOHASH(#P, 5)",
              "GREATEST(#T, #T)"),
          'B',
          List.of(
              "(#B AND #B)",
              "(#B OR #B)",
              "(NOT #B)",
              "(#N < #N)",
              "(#N >= #N)",
              "(#N = #N)",
              "(#T <= #T)",
              "(#T <> #T)",
              "(#W > #W)",
              "(#B < #B)",
              "(#P = #P)",
              "(#N IS NULL)",
              "(#P IS NOT NULL)",
              "(#N BETWEEN #N AND #N)",
              "(#T NOT IN (#T, #T))",
              "(#T LIKE #T)",
              "(#T ILIKE '%a_')",
              "CAST(#T AS boolean)",
              "CAST(#N AS boolean)",
              "(DIFF(#P, #P) < :range)",
              "WITHIN(#P, 'MULTIPOLYGON(((0 0, 4 0, 4 4, 0 4, 0 0), (0.7 1.5, 3 1.5, 3 3, 0.7 1.5)), ((24 59, 25 59, 25 61, 24 59)))')"),
          'W',
          List.of(
              "(#W + #N % 1e8)",
              "(#W - 90 minutes)",
              "(#W + 1e12 * SIGN(#N))",
              "BUCKET(#W, 1 hour, :zone)",
              "BUCKET(#W, 1 day, :zone)",
              "BUCKET(#W, 1 week)",
              "BUCKET(#W, 3 months, :zone)",
              "BUCKET(#W, 1 year)",
              "BUCKET(#W, 7 minutes)",
              "CAST(TRIM(#T) AS time)",
              "CAST(#N % 2e9 AS time)",
              "COALESCE(#W, #W)"),
          'P',
          List.of("POINT(#N, #N)", "COALESCE(#P, #P)"));
  private static final Map<Character, List<String>> LEAVES =
      Map.of(
          'N',
              List.of(
                  "@n",
                  "@n",
                  "@k",
                  "@k",
                  "0",
                  "2",
                  "0.1",
                  ":count",
                  "NULLIF(1, 1)",
                  "ABS(@j.y.z[0])"),
          'T', List.of("@t", "@t", "@t", "@id", "'a'", "'%a%'", ":word", "TRIM(@j[0])"),
          'B', List.of("@b", "@b", "TRUE", "(@j IS NULL)", "(@t = NULL)", "(NOT @j['x'])"),
          'W', List.of("@at", "@at", "@time", "NOW()"),
          'P', List.of("@location", "@location", "POINT(60, 25)", "COALESCE(@j.y.p, @location)"));
  private static final Pattern HOLE = Pattern.compile("#([NTBWP])");

  private final Random random;

  RandomDpl(long seed) {
    random = new Random(seed);
  }

  List<TestLifelog.Row> rows(int count) {
    List<TestLifelog.Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String type = pick("Thing", "Part", "Other", "Other");
      Map<String, Object> items = new HashMap<>();
      items.put(type.equals("Part") ? "N" : "n", pick(NUMBERS));
      items.put("k", random.nextInt(4));
      items.put("t", pick(TEXTS));
      items.put("b", this.<Object>pick(true, false, true, false, "true"));
      items.put("at", pick(TIMES));
      items.put("location", random.nextInt(4) == 0 ? pick(ODD_POINTS) : point(0.002));
      items.put("j", this.<Object>pick(List.of("a"), Map.of("x", true), NESTED, 4, "text"));
      items.remove(pick("n", "k", "t", "b", "at", "location", "j", "none"));
      Instant time = TestLifelog.NOW.minusSeconds(20_000L * (count - i) / count);
      rows.add(
          new TestLifelog.Row(
              new SubjectId(type, "s" + random.nextInt(count / 8)), time, ItemValues.of(items)));
    }
    return rows;
  }

  /** Near a pole, the 180th meridian or an ordinary place. */
  Point point(double spread) {
    double[] place = pick(PLACES);
    double lat = Math.max(-90, Math.min(90, place[0] + random.nextGaussian() * spread));
    double lon = place[1] + random.nextGaussian() * (Math.abs(lat) > 80 ? 100 : spread);
    return new Point(lat, Math.IEEEremainder(lon, 360));
  }

  /**
   * Fills each {@code #N}umber, {@code #T}ext, {@code #B}oolean, {@code #W}hen and {@code #P}oint.
   */
  String fill(String template, int depth, String... aliases) {
    return HOLE.matcher(template)
        .replaceAll(
            hole -> {
              char kind = hole.group(1).charAt(0);
              boolean leaf = depth == 0 || random.nextInt(4) == 0;
              String form = pick((leaf ? LEAVES : FORMS).get(kind).toArray(String[]::new));
              return Matcher.quoteReplacement(
                  leaf ? form.replace("@", pick(aliases) + ".") : fill(form, depth - 1, aliases));
            });
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
