package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Timers, staleness and windows against a model that has no deadlines: it wakes each second, works
 * everything out from the whole history, and counts. Readings come at the half seconds.
 */
class TimersPropertyTest {
  private static final int SECONDS = 300;
  private static final String[] FOLDS = {null, null, null, "COUNT", "SUM", "AVG", "MIN", "MAX"};

  private record Reading(int second, boolean crane, long x) {}

  private record Case(
      int every, int hold, int clear, int fresh, String fold, int window, List<Reading> readings) {
    static Case random(Random random) {
      List<Reading> readings = new ArrayList<>();
      readings.add(new Reading(0, true, 5));
      readings.add(new Reading(1, false, random.nextInt(10)));
      for (int second = 2; second < SECONDS; second += 1 + random.nextInt(1 + random.nextInt(12))) {
        readings.add(new Reading(second, random.nextBoolean(), random.nextInt(10)));
      }
      readings.add(new Reading(SECONDS, true, 0));
      return new Case(
          maybe(random, 6),
          maybe(random, 8),
          maybe(random, 8),
          maybe(random, 15),
          FOLDS[random.nextInt(FOLDS.length)],
          1 + random.nextInt(20),
          readings);
    }

    String query() {
      return "SELECT c.id FROM Self w, Crane c WHERE %s >= w.x %s %s %s"
          .formatted(
              fold == null ? "c.x" : "%s(c.x) OVER %d seconds".formatted(fold, window),
              clause("EVERY", every),
              clause("FOR", hold),
              clause("CLEAR AFTER", clear));
    }

    private static String clause(String name, int seconds) {
      return seconds == 0 ? "" : "%s %d seconds".formatted(name, seconds);
    }

    private static int maybe(Random random, int most) {
      return random.nextInt(3) == 0 ? 0 : 1 + random.nextInt(most);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 300);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aLiveStreamWithCrashesAndNewVersionsSaysWhatTheModelSays(int seed) {
    assertLiveStreamFollowsModel(seed, false);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void backlogsOfOtherSourcesOfTheSameTypesChangeNothing(int seed) {
    assertLiveStreamFollowsModel(seed, true);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void timeAloneNeitherStartsNorEndsARowWhileOneOfItsSubjectsHasABacklog(int seed) {
    Random random = new Random(seed);
    Case given = Case.random(random);
    EngineFixture scene = new EngineFixture(given.fresh, 0).run(given.query()).subscribe("w");
    for (Reading reading : given.readings.subList(0, 2 + random.nextInt(20))) {
      scene.through(reading.crane ? "cranes" : "phones");
      report(scene.waitUntil(reading.second + 0.5), reading);
    }
    scene.waitUntil(Math.ceil(scene.now)).heard();
    boolean cranes = random.nextBoolean();
    scene.backlogs = cranes ? Map.of("cranes", "Crane") : Map.of("phones", "Worker");
    assertThat(scene.waitUntil(scene.now + 60).heard())
        .as(given.query())
        .allMatch(it -> it.startsWith("w update") || (!cranes && it.startsWith("w unknown")));
  }

  private static void assertLiveStreamFollowsModel(int seed, boolean imports) {
    Random random = new Random(seed);
    Case given = Case.random(random);
    if (given.fold != null) {
      // Until the next tick, the worker's reading would meet a sample that is just falling out.
      var expiries =
          given.readings.stream()
              .filter(Reading::crane)
              .map(it -> it.second + given.window)
              .toList();
      given.readings.removeIf(it -> !it.crane && it.second > 1 && expiries.contains(it.second));
    }
    EngineFixture scene = new EngineFixture(given.fresh, 0).run(given.query()).subscribe("w");
    for (Reading reading : given.readings) {
      scene.waitUntil(reading.second);
      if (imports && reading.second > 1) {
        scene.backlogs = random.nextBoolean() ? Map.of("a", "Crane", "b", "Worker") : Map.of();
      }
      switch (random.nextInt(12)) {
        case 0 -> scene.checkpoint();
        case 1 -> scene.crash();
        case 2 -> scene.run(given.query());
        default -> {}
      }
      report(scene.waitUntil(reading.second + 0.5), reading);
    }
    assertThat(scene.heard()).as(given.query()).isEqualTo(new Model(given).run());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aFileWithNoTicksGivesTheAlertsThatItWouldHaveGivenLive(int seed) {
    Case given = Case.random(new Random(seed));
    if (given.fold != null) {
      // With no ticks, only a subject's own readings move its window on.
      given.readings.removeIf(reading -> !reading.crane && reading.second > 1);
    }
    EngineFixture scene = new EngineFixture(given.fresh, 0).run(given.query()).subscribe("w");
    scene.now = 1e6;
    given.readings.forEach(reading -> report(scene, reading));
    assertThat(scene.heard()).as(given.query()).isEqualTo(new Model(given).run());
  }

  private static void report(EngineFixture scene, Reading reading) {
    scene.report(
        reading.crane ? "Crane/c" : "Worker/w", reading.second + 0.5, Map.of("x", reading.x));
  }

  private static final class Model {
    private final Case given;
    private final List<String> said = new ArrayList<>();
    private final List<Reading> cranes = new ArrayList<>();
    private Long worker;
    private String told = "exit";
    private boolean matching;
    private boolean stale;
    private boolean unsure;
    private boolean entered;

    /** Who must send a second reading before an exit: true for the crane. */
    private final Set<Boolean> owing = new HashSet<>();

    private int unchangedFor;
    private int sinceUpdate;
    private int second;

    Model(Case given) {
      this.given = given;
    }

    List<String> run() {
      Map<Integer, Reading> readings = new HashMap<>();
      given.readings.forEach(reading -> readings.put(reading.second, reading));
      for (second = 0; second <= SECONDS; second++) {
        unchangedFor++;
        sinceUpdate++;
        speak();
        take(readings.get(second));
        speak();
        if (told.equals("enter") && matching && given.every > 0 && sinceUpdate >= given.every) {
          say("update");
        }
        // It is stale from just after this moment.
        if (given.fresh > 0 && second - lastCrane() >= given.fresh) {
          stale = true;
          speak();
        }
      }
      return said;
    }

    private void take(Reading reading) {
      if (reading != null && reading.crane) {
        cranes.add(reading);
        stale = false;
      } else if (reading != null) {
        worker = reading.x;
      }
      Double value = value();
      boolean matched = matching;
      if (matching != (worker != null && value != null && value >= worker)) {
        matching = !matching;
        unchangedFor = 0;
      }
      if (matching) {
        owing.clear();
      } else if (reading != null) {
        owing.remove(reading.crane);
        if (given.clear > 0 && (matched || unsure)) {
          owing.add(reading.crane);
        }
      }
    }

    private void speak() {
      unsure = !matching && stale && value() != null;
      if (!matching && !unsure && owing.isEmpty() && unchangedFor >= given.clear) {
        entered = false;
        tell("exit");
      } else if (!matching && stale && (unsure || !owing.isEmpty()) && !told.equals("exit")) {
        tell("unknown");
      } else if (matching && stale) {
        tell("unknown");
      } else if (matching && (entered || unchangedFor >= given.hold)) {
        entered = true;
        tell("enter");
      }
    }

    private Double value() {
      long last = cranes.get(cranes.size() - 1).x;
      if (given.fold == null) {
        return (double) last;
      }
      int end = given.fresh == 0 ? second : Math.min(second, lastCrane() + given.fresh);
      var inside =
          cranes.stream()
              .filter(reading -> reading.second > end - given.window)
              .mapToDouble(Reading::x)
              .summaryStatistics();
      boolean empty = inside.getCount() == 0;
      return switch (given.fold) {
        case "COUNT" -> Double.valueOf((double) inside.getCount());
        case "SUM" -> empty ? null : Double.valueOf(inside.getSum());
        case "AVG" -> Double.valueOf(empty ? (double) last : inside.getAverage());
        case "MIN" -> Double.valueOf(empty ? (double) last : inside.getMin());
        default -> Double.valueOf(empty ? (double) last : inside.getMax());
      };
    }

    private int lastCrane() {
      return cranes.get(cranes.size() - 1).second;
    }

    private void tell(String kind) {
      if (!told.equals(kind)) {
        told = kind;
        say(kind.equals("exit") ? "exit/left" : kind);
      }
    }

    private void say(String kind) {
      sinceUpdate = 0;
      said.add("w %s w+c @%d.5".formatted(kind, second));
    }
  }
}
