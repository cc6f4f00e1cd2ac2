package dev.tendril.dpl.standing;

import dev.tendril.model.Point;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A random query, as text and as plain Java over the whole history. It shares no code with DPL: it
 * has its own current state and its own formula for distance, and it tries every pair.
 */
final class BruteForceOracle {
  /** A subject's current state. */
  record Thing(String type, String id, Map<String, Object> items, Point previous) {
    Double number(String item) {
      return items.get(item) instanceof Number number ? number.doubleValue() : null;
    }
  }

  /** One subscriber's choices. */
  record Asker(String self, double range, double least) {}

  private record Row(Thing a, Thing b, Asker asker) {
    Double distance() {
      return a.items.get("location") instanceof Point p
              && b.items.get("location") instanceof Point q
          ? metres(p, q)
          : null;
    }
  }

  /** In SQL's logic a condition and its negation can both fail, so each has its own test. */
  private record Condition(String text, Predicate<Row> isTrue, Predicate<Row> isFalse) {}

  private record Reading(String subject, double time, Map<String, Object> items) {}

  /** Three ways to say one thing, since {@code obd} holds a copy of {@code x}. */
  private static final List<String> SLOW =
      List.of("ATAN(a.x) < ATAN(:least)", "a.obd.speeds[0] < :least * 1 m/s", "a.x < :least");

  private final List<Reading> history = new ArrayList<>();
  private final List<Condition> conditions = new ArrayList<>();
  private final String first;
  private final String second;
  private final Form form;
  private final int variant;

  /** The shape of a query around its random conditions. */
  enum Form {
    JOIN,
    EXISTS,
    GROUP,
    THIRD,
    CROSSES
  }

  BruteForceOracle(Random random, double scale, Form form) {
    this.form = form;
    variant = form == Form.JOIN ? 0 : random.nextInt(4);
    String[] relations = {"Self", "Worker", "Crane", "Crane_Arm"};
    first = relations[random.nextInt(4)];
    if (form == Form.JOIN) {
      second = random.nextInt(6) == 0 ? null : relations[random.nextInt(4)];
    } else {
      second = relations[1 + random.nextInt(3)];
    }
    if (form == Form.CROSSES) {
      conditions.add(inArea("CROSSES(a.location, b.area)", row -> row.a.previous));
    } else if (form != Form.JOIN && random.nextBoolean()) {
      conditions.add(inArea("WITHIN(a.location, b.area)", row -> null));
    } else if (form == Form.THIRD) {
      conditions.add(
          equal("a.zone = b.zone", row -> row.a.items.get("zone"), row -> row.b.items.get("zone")));
    }
    String other = second == null ? "a" : "b";
    if (second != null && conditions.isEmpty() && random.nextInt(4) > 0) {
      conditions.add(near(random, scale));
    }
    for (int more = random.nextInt(3); more > 0 || conditions.isEmpty(); more--) {
      conditions.add(condition(random, other, scale, 2));
    }
  }

  String query() {
    String where = conditions.stream().map(Condition::text).collect(Collectors.joining(" AND "));
    String from = first + " a" + (second == null ? "" : ", " + second + " b");
    return switch (form) {
      case JOIN, CROSSES ->
          "SELECT a.id AS one, %s.id AS two FROM %s WHERE %s"
              .formatted(second == null ? "a" : "b", from, where);
      case EXISTS ->
          "SELECT a.id AS one, a.id AS two FROM %s a WHERE %s EXISTS (SELECT * FROM %s b WHERE %s)"
              .formatted(first, variant < 2 ? "NOT" : "", second, where);
      case GROUP ->
          "SELECT a.id AS one, a.id AS two FROM %s b, %s a WHERE %s GROUP BY a.id HAVING %s"
              .formatted(
                  second,
                  first,
                  where,
                  List.of(
                          "COUNT(*) > :least",
                          "COUNT(*) = :least",
                          "SUM(b.y) > :least",
                          "MAX(b.y) < :least")
                      .get(variant));
      case THIRD ->
          "SELECT c.id AS zero, a.id AS one, b.id AS two FROM Crane c, %s WHERE %s AND %s"
              .formatted(from, where, variant < 2 ? "c.y = b.x" : "WITHIN(c.location, a.area)");
    };
  }

  void add(String subject, double time, double received, Map<String, Object> items) {
    history.add(new Reading(subject, Math.min(time, received), items));
  }

  void purge(String subject) {
    history.removeIf(reading -> reading.subject.equals(subject));
  }

  List<Thing> things() {
    Map<String, Map<String, Object>> subjects = new TreeMap<>();
    // The sort is stable, so of two readings with one time the later arrival is written last.
    history.stream()
        .sorted((one, other) -> Double.compare(one.time, other.time))
        .forEach(
            it -> subjects.computeIfAbsent(it.subject, id -> new HashMap<>()).putAll(it.items));
    List<Thing> things = new ArrayList<>();
    subjects.forEach(
        (name, items) ->
            things.add(
                new Thing(name.split("/", 2)[0], name.split("/", 2)[1], items, previous(name))));
    return things;
  }

  private Point previous(String subject) {
    TreeMap<Double, Point> track = new TreeMap<>();
    for (Reading it : history) {
      if (it.subject.equals(subject) && it.items.get("location") instanceof Point at) {
        track.put(it.time, at);
      }
    }
    track.pollLastEntry();
    return track.isEmpty() ? null : track.lastEntry().getValue();
  }

  /** Each matching row, as its ids. The id of a row of one subject is given twice. */
  Set<String> rows(List<Thing> things, Asker asker) {
    Set<String> pairs =
        rows(things, asker, row -> conditions.stream().allMatch(it -> it.isTrue.test(row)));
    if (form == Form.JOIN || form == Form.CROSSES) {
      return pairs;
    }
    Set<String> rows = new TreeSet<>();
    for (Thing a : things.stream().filter(it -> isIn(first, it, asker)).toList()) {
      List<Thing> members = things.stream().filter(b -> pairs.contains(a.id + "+" + b.id)).toList();
      if (form == Form.THIRD) {
        for (Thing b : members) {
          things.stream()
              .filter(c -> isIn("Crane", c, asker) && joins(a, b, c))
              .forEach(c -> rows.add(c.id + "+" + a.id + "+" + b.id));
        }
      } else if (form == Form.EXISTS
          ? members.isEmpty() == (variant < 2)
          : having(members, asker)) {
        rows.add(a.id + "+" + a.id);
      }
    }
    return rows;
  }

  private boolean joins(Thing a, Thing b, Thing c) {
    return variant < 2
        ? c.number("y") != null && c.number("y").equals(b.number("x"))
        : c.items.get("location") instanceof Point at
            && a.items.get("area") instanceof String area
            && meets(at, at, area);
  }

  private boolean having(List<Thing> members, Asker asker) {
    var ys =
        members.stream()
            .map(it -> it.number("y"))
            .filter(Objects::nonNull)
            .mapToDouble(y -> y)
            .summaryStatistics();
    return switch (variant) {
      case 0 -> members.size() > asker.least;
      case 1 -> members.size() == asker.least;
      case 2 -> ys.getSum() > asker.least;
      default -> ys.getCount() > 0 && ys.getMax() < asker.least;
    };
  }

  private static Condition inArea(String text, Value<Point> start) {
    return ofBoth(
        text,
        row -> row.a.items.get("location"),
        row -> row.b.items.get("area"),
        row -> {
          Point to = (Point) row.a.items.get("location");
          return meets(
              Objects.requireNonNullElse(start.of(row), to), to, (String) row.b.items.get("area"));
        });
  }

  /** Whether a line meets a rectangle, whose first and third corners are its lowest and highest. */
  private static boolean meets(Point from, Point to, String area) {
    String[] corners = area.replaceAll("[^0-9. ,]", "").split("[ ,]+", -1);
    var box = new Rectangle2D.Double();
    box.setFrameFromDiagonal(
        Double.parseDouble(corners[0]),
        Double.parseDouble(corners[1]),
        Double.parseDouble(corners[4]),
        Double.parseDouble(corners[5]));
    return box.intersectsLine(from.lon(), from.lat(), to.lon(), to.lat());
  }

  /** Those for which the query is FALSE, rather than TRUE or NULL. */
  Set<String> falseRows(List<Thing> things, Asker asker) {
    return rows(things, asker, row -> conditions.stream().anyMatch(it -> it.isFalse.test(row)));
  }

  private Set<String> rows(List<Thing> things, Asker asker, Predicate<Row> wanted) {
    Set<String> rows = new TreeSet<>();
    for (Thing a : things) {
      for (Thing b : second == null ? List.of(a) : things) {
        Row row = new Row(a, b, asker);
        if (isIn(first, a, asker)
            && (second == null || isIn(second, b, asker))
            && wanted.test(row)) {
          rows.add(a.id + "+" + b.id);
        }
      }
    }
    return rows;
  }

  private static boolean isIn(String relation, Thing thing, Asker asker) {
    return relation.equals("Self") ? thing.id.equals(asker.self) : thing.type.startsWith(relation);
  }

  private static Condition near(Random random, double scale) {
    String diff =
        random.nextBoolean() ? "DIFF(a.location, b.location)" : "DIFF(b.location, a.location)";
    long fixed = Math.round(scale * (1 + random.nextInt(3)));
    return switch (random.nextInt(5)) {
      case 0 -> less(diff + " < " + fixed + " m", Row::distance, row -> (double) fixed);
      case 1 -> less(":range > " + diff, Row::distance, row -> row.asker.range);
      case 2 -> less(diff + " < :range * 2", Row::distance, row -> row.asker.range * 2);
      case 3 -> less(diff + " < :range * b.x", Row::distance, row -> times(row.b, row.asker.range));
      default ->
          less(diff + " < a.x * " + fixed, Row::distance, row -> times(row.a, (double) fixed));
    };
  }

  private static Double times(Thing thing, double metres) {
    return thing.number("x") == null ? null : thing.number("x") * metres;
  }

  private static Condition condition(Random random, String b, double scale, int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 -> less(SLOW.get(depth), row -> row.a.number("x"), row -> row.asker.least);
      case 1 -> less("a.x < %s.y".formatted(b), row -> row.a.number("x"), row -> row.b.number("y"));
      case 2 -> known(b + ".y IS NULL", row -> row.b.number("y") == null);
      case 3 -> known("a.id <= %s.id".formatted(b), row -> row.a.id.compareTo(row.b.id) <= 0);
      case 4 ->
          equal(
              "a.zone = %s.zone".formatted(b),
              row -> row.a.items.get("zone"),
              row -> row.b.items.get("zone"));
      case 5 ->
          equal("%s.y = a.x".formatted(b), row -> row.b.number("y"), row -> row.a.number("x"));
      case 6 -> b.equals("a") ? known("TRUE", row -> true) : near(random, scale);
      case 7 -> {
        Condition inner = condition(random, b, scale, depth - 1);
        yield new Condition(
            "NOT (" + inner.text + ")", /* isTrue= */ inner.isFalse, /* isFalse= */ inner.isTrue);
      }
      default -> {
        Condition one = condition(random, b, scale, depth - 1);
        Condition other = condition(random, b, scale, depth - 1);
        yield new Condition(
            "(%s OR %s)".formatted(one.text, other.text),
            one.isTrue.or(other.isTrue),
            one.isFalse.and(other.isFalse));
      }
    };
  }

  private interface Value<T> {
    T of(Row row);
  }

  private static Condition known(String text, Predicate<Row> test) {
    return new Condition(text, test, test.negate());
  }

  private static Condition less(String text, Value<Double> small, Value<Double> large) {
    return ofBoth(text, small, large, row -> small.of(row) < large.of(row));
  }

  private static Condition equal(String text, Value<Object> one, Value<Object> other) {
    return ofBoth(text, one, other, row -> one.of(row).equals(other.of(row)));
  }

  private static Condition ofBoth(String text, Value<?> one, Value<?> other, Predicate<Row> test) {
    Predicate<Row> present = row -> one.of(row) != null && other.of(row) != null;
    return new Condition(text, present.and(test), present.and(test.negate()));
  }

  /** Vincenty's form of the angle between two points, where DPL uses the haversine. */
  private static double metres(Point p, Point q) {
    double lat1 = Math.toRadians(p.lat());
    double lat2 = Math.toRadians(q.lat());
    double east = Math.toRadians(q.lon() - p.lon());
    double across =
        Math.hypot(
            Math.cos(lat2) * Math.sin(east),
            Math.cos(lat1) * Math.sin(lat2) - Math.sin(lat1) * Math.cos(lat2) * Math.cos(east));
    double along =
        Math.sin(lat1) * Math.sin(lat2) + Math.cos(lat1) * Math.cos(lat2) * Math.cos(east);
    return 6_371_008.8 * Math.atan2(across, along);
  }
}
