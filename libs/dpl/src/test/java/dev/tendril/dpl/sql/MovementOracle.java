package dev.tendril.dpl.sql;

import dev.tendril.model.Point;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Follows docs/movement.md by brute force, over one whole track. It shares no detector's code. */
final class MovementOracle {
  record Fix(Instant time, Point at) {}

  final List<List<Object>> stops = new ArrayList<>();
  final List<List<Object>> trips = new ArrayList<>();

  private final String id;
  private final double radius;
  private final double duration;
  private final List<Fix> track;
  private final List<Fix> fixes = new ArrayList<>();

  /** By the index of a leg's first fix: the places of the first and last stay that cover it. */
  private final Fix[] firstPlace;

  private final Fix[] lastPlace;

  MovementOracle(String id, List<Fix> readings, double radius, double duration) {
    this.id = id;
    this.radius = radius;
    this.duration = duration;
    var byTime = new TreeMap<Instant, Fix>();
    readings.stream()
        .sorted(
            Comparator.comparing((Fix fix) -> fix.at().lat()).thenComparing(fix -> fix.at().lon()))
        .forEach(fix -> byTime.putIfAbsent(fix.time(), fix));
    track = List.copyOf(byTime.values());
    IntStream.range(0, track.size())
        .filter(index -> !isWild(index))
        .mapToObj(track::get)
        .forEach(this::add);
    firstPlace = new Fix[fixes.size()];
    lastPlace = new Fix[fixes.size()];
    IntStream.range(0, fixes.size()).forEach(this::markStay);
    divide();
  }

  List<List<Object>> visits(String zone, Predicate<Point> inside) {
    List<List<Object>> visits = new ArrayList<>();
    for (int i = 0; i < track.size(); i++) {
      if (inside.test(track.get(i).at()) && (i == 0 || !inside.test(track.get(i - 1).at()))) {
        Fix in = track.get(i);
        Fix out =
            track.subList(i, track.size()).stream()
                .filter(fix -> !inside.test(fix.at()))
                .findFirst()
                .orElse(null);
        visits.add(
            Arrays.asList(
                id,
                zone,
                in.time(),
                out == null ? null : out.time(),
                out == null ? null : seconds(in, out)));
      }
    }
    return visits;
  }

  /** The angle between two unit vectors, which is not the product's formula. */
  static double metres(Fix a, Fix b) {
    double[] u = vector(a.at());
    double[] v = vector(b.at());
    double chord =
        Math.sqrt(IntStream.range(0, 3).mapToDouble(i -> (u[i] - v[i]) * (u[i] - v[i])).sum());
    return 2 * 6_371_008.8 * Math.asin(chord / 2);
  }

  private static double[] vector(Point point) {
    double lat = Math.toRadians(point.lat());
    double lon = Math.toRadians(point.lon());
    return new double[] {
      Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)
    };
  }

  private static double seconds(Fix a, Fix b) {
    return Duration.between(a.time(), b.time()).toNanos() / 1e9;
  }

  private double speed(int from, int to) {
    return from < 0 || to >= track.size()
        ? 0
        : metres(track.get(from), track.get(to)) / seconds(track.get(from), track.get(to));
  }

  private boolean far(int a, int b) {
    return metres(track.get(a), track.get(b)) > radius;
  }

  private boolean isWild(int index) {
    int last = track.size() - 1;
    if (index == 0 || index == last) {
      int jump = index == 0 ? 0 : last - 1;
      int beside = index == 0 ? 1 : last - 2;
      return last >= 2
          && far(jump, jump + 1)
          && speed(jump, jump + 1) > Math.max(70, 3 * speed(beside, beside + 1));
    }
    for (int from = Math.max(1, index - 2); from <= index; from++) {
      for (int to = index; to < Math.min(from + 3, last); to++) {
        if (isWildRun(from, to)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isWildRun(int from, int to) {
    double jumps = Math.min(speed(from - 1, from), speed(to, to + 1));
    return far(from - 1, from)
        && far(to, to + 1)
        && IntStream.rangeClosed(from, to).noneMatch(each -> far(from, each))
        && seconds(track.get(from), track.get(to)) < duration
        && jumps > 3 * speed(from - 1, to + 1)
        && jumps > 3 * Math.min(speed(from - 2, from - 1), speed(to + 1, to + 2))
        && (jumps > 70 || seconds(track.get(from - 1), track.get(to + 1)) <= 900);
  }

  private void add(Fix fix) {
    if (!fixes.isEmpty()) {
      Fix before = fixes.get(fixes.size() - 1);
      if (seconds(before, fix) >= duration
          && metres(before, fix) > radius
          && metres(before, fix) / seconds(before, fix) <= radius / duration) {
        fixes.add(new Fix(fix.time(), before.at()));
      }
    }
    fixes.add(fix);
  }

  private void markStay(int start) {
    Fix first = fixes.get(start);
    Fix place = first;
    for (int end = start; end < fixes.size() && metres(first, fixes.get(end)) <= radius; end++) {
      place = seconds(first, fixes.get(end)) <= duration / 2 ? fixes.get(end) : place;
      if (seconds(first, fixes.get(end)) >= duration) {
        for (int leg = start; leg < end; leg++) {
          firstPlace[leg] = firstPlace[leg] == null ? place : firstPlace[leg];
          lastPlace[leg] = place;
        }
        return;
      }
    }
  }

  private void divide() {
    int legs = fixes.size() - 1;
    List<Integer> resting = new ArrayList<>();
    int leg = 0;
    while (leg < legs) {
      int start = leg;
      while (leg < legs && firstPlace[leg] == null) {
        leg++;
      }
      if (leg == start) {
        resting.add(leg++);
        continue;
      }
      List<Fix> way = fixes.subList(start, leg + 1);
      Fix origin = start == 0 ? way.get(0) : lastPlace[start - 1];
      Fix destination = leg == legs ? fixes.get(leg) : firstPlace[leg];
      if (way.stream().anyMatch(fix -> metres(origin, fix) > 2 * radius)
          || (start > 0 && leg < legs && metres(origin, destination) > radius)) {
        addStop(resting);
        resting.clear();
        addTrip(origin, way, destination);
      }
    }
    addStop(resting);
  }

  private void addStop(List<Integer> legs) {
    if (legs.isEmpty()) {
      return;
    }
    Fix first = fixes.get(legs.get(0));
    Fix last = fixes.get(legs.get(legs.size() - 1) + 1);
    double lat = 0;
    double east = 0;
    double total = 0;
    for (int leg : legs) {
      double weight = seconds(fixes.get(leg), fixes.get(leg + 1));
      lat += weight * fixes.get(leg).at().lat();
      east += weight * Math.IEEEremainder(fixes.get(leg).at().lon() - first.at().lon(), 360);
      total += weight;
    }
    Point mean = new Point(lat / total, Math.IEEEremainder(first.at().lon() + east / total, 360));
    stops.add(List.of(id, first.time(), last.time(), seconds(first, last), mean));
  }

  private void addTrip(Fix origin, List<Fix> way, Fix destination) {
    double distance = 0;
    Fix counted = origin;
    for (Fix fix : way) {
      if (metres(counted, fix) >= radius / 4) {
        distance += metres(counted, fix);
        counted = fix;
      }
    }
    distance += metres(counted, destination);
    List<Fix> marks = new ArrayList<>(way.subList(0, 1));
    List<Double> speeds = new ArrayList<>();
    for (Fix fix : way) {
      Fix mark = marks.get(marks.size() - 1);
      if (seconds(mark, fix) >= 10) {
        speeds.add(metres(mark, fix) / seconds(mark, fix));
      }
      if (seconds(mark, fix) >= 10 || seconds(mark, fix) == 0) {
        marks.add(fix);
      }
    }
    Fix first = way.get(0);
    Fix last = way.get(way.size() - 1);
    Double top = speeds.stream().max(Double::compare).orElse(null);
    trips.add(
        Arrays.asList(
            id,
            first.time(),
            last.time(),
            seconds(first, last),
            distance,
            origin.at(),
            destination.at(),
            top));
  }
}
