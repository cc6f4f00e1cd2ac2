package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Many rules that share subjects, join late, restart and leave say exactly what each says alone, on
 * an engine that has every subject and no index of rules.
 */
class SharedSubjectsPropertyTest {
  private static final int RULES = 24;
  private static final int STEPS = 250;

  private final Map<String, EngineFixture> alone = new LinkedHashMap<>();
  private final Map<String, String> queries = new HashMap<>();
  private final Map<String, String> announced = new HashMap<>();
  private final Set<String> active = new TreeSet<>();
  private Random random;
  private SharedEngineFixture shared;

  /** Has no query. It keeps the time and the current state. */
  private EngineFixture hub;

  private double untidiness;

  static IntStream seeds() {
    return IntStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agree(int seed) {
    random = new Random(seed);
    untidiness = seed % 3 * 0.05;
    TypeCatalog catalog = EngineFixture.catalog(List.of(0, 6, 20, 60).get(seed % 4), 0);
    hub = new EngineFixture(catalog);
    shared = new SharedEngineFixture(catalog);
    // Few forms, so that many rules differ only in their constants.
    List<String> forms = Stream.generate(this::form).limit(4).toList();
    for (int rule = 0; rule < RULES; rule++) {
      String condition =
          Pattern.compile("#\\w").matcher(pick(forms)).replaceAll(it -> constant(it.group()));
      queries.put("r" + rule, "SELECT id, x FROM Crane WHERE " + condition);
      // The OR hides the conditions from the index. A missing position is judged by each of them.
      String hidden = condition.replace("[", "(").replace("]", " OR FALSE)");
      alone.put(
          "r" + rule, new EngineFixture(catalog).run("SELECT id, x FROM Crane WHERE " + hidden));
    }
    queries.put("always", "SELECT id, x FROM Crane WHERE x > 1");
    alone.put("always", new EngineFixture(catalog).run(queries.get("always")));
    joinOrLeave("always");
    int notices = 0;
    for (int step = 0; step < STEPS; step++) {
      step();
      notices += shared.notices.size();
      compare();
    }
    assertThat(notices).isPositive();
  }

  private void step() {
    String subject = pick(List.of("Crane/a", "Crane/b", "Crane/c", "Crane_Arm/d"));
    switch (random.nextInt(30)) {
      case 0, 1, 2, 3 -> joinOrLeave("r" + random.nextInt(RULES));
      case 4 -> shared.checkpoint();
      case 5 -> {
        shared.crash();
        alone.values().forEach(EngineFixture::crash);
      }
      case 6 -> everywhere(scene -> scene.purge(subject));
      case 7 -> {
        boolean declared = random.nextBoolean();
        if (hub.states.containsKey(SubjectId.parse(subject))) {
          everywhere(scene -> scene.outOfService(subject, declared));
        }
      }
      case 8, 9, 10, 11, 12 -> {
        double until = hub.now + 1 + random.nextInt(4);
        everywhere(scene -> scene.waitUntil(until));
      }
      default -> {
        double at = hub.now - (untidy() ? random.nextInt(10) : 0);
        Map<String, Object> items = items();
        everywhere(scene -> scene.report(subject, at, items));
      }
    }
  }

  private void joinOrLeave(String id) {
    if (active.add(id)) {
      shared.subscribe(id, queries.get(id).replace("[", "").replace("]", ""));
      alone.get(id).subscribe(id);
    } else if (random.nextBoolean()) {
      active.remove(id);
      shared.unsubscribe(id);
      alone.get(id).unsubscribe(id);
    }
  }

  private void everywhere(Consumer<EngineFixture> event) {
    event.accept(hub);
    hub.sinceCheckpoint.forEach(shared::apply);
    hub.sinceCheckpoint.clear();
    alone.values().forEach(event);
  }

  private void compare() {
    for (String id : active) {
      EngineFixture own = alone.get(id);
      assertThat(shared.notices.stream().filter(it -> it.subscription().equals(id)).toList())
          .as(queries.get(id))
          .isEqualTo(own.notices);
      String outline = outline(shared.verdict(id));
      assertThat(outline).as(queries.get(id)).isEqualTo(outline(own.verdict(id)));
      String before = announced.put(id, outline);
      assertThat(shared.changedVerdicts.contains(id) || outline.equals(before))
          .as("%s is announced", outline)
          .isTrue();
      own.notices.clear();
    }
    shared.notices.clear();
    shared.changedVerdicts.clear();
  }

  private static String outline(Verdict verdict) {
    return verdict.state()
        + " "
        + verdict.rows().stream().map(Verdict.Row::subjects).toList()
        + verdict.reasons().stream().map(Verdict.Reason::code).distinct().sorted().toList();
  }

  /** Each condition is in square brackets, and each constant is a # and a letter for its kind. */
  private String form() {
    List<String> conditions =
        List.of(
            "x > #n",
            "#n >= y",
            "x BETWEEN #n AND #n + 2",
            "x + y = #n",
            "id = #i",
            "zone IN (#z, #z)",
            "zone = #z",
            "DIFF(location, #p) < #r",
            "DIFF(#p, location) <= #r",
            "DIFF(location, #p) > #r",
            "WITHIN(location, #a)",
            "stale",
            "NOT stale",
            "NOW() - time > #s",
            "time < NOW() - #s");
    String where =
        Stream.generate(() -> "[" + pick(conditions) + "]")
            .limit(1 + random.nextInt(2))
            .collect(Collectors.joining(" AND "));
    return where
        + pick(List.of("", "", " EVERY #s"))
        + pick(List.of("", " FOR #s"))
        + pick(List.of("", " CLEAR AFTER #s"));
  }

  private String constant(String kind) {
    double lat = place().lat();
    return switch (kind) {
      case "#n" -> "" + random.nextInt(5);
      case "#i" -> pick(List.of("'a'", "'b'", "'d'"));
      case "#z" -> "'z" + random.nextInt(3) + "'";
      case "#p" -> "POINT(%s, 10)".formatted(lat);
      case "#r" -> pick(List.of(20, 300, 900)) + " m";
      case "#s" -> (1 + random.nextInt(8)) + " seconds";
      default ->
          "'POLYGON((9.999 %1$s, 10.001 %1$s, 10.001 %2$s, 9.999 %2$s, 9.999 %1$s))'"
              .formatted(lat, lat + 0.005);
    };
  }

  private Map<String, Object> items() {
    Map<String, Object> items = new HashMap<>();
    items.put("x", untidy() ? "odd" : (Object) (long) random.nextInt(5));
    items.put("y", (long) random.nextInt(5));
    items.put("zone", "z" + random.nextInt(3));
    items.put("location", untidy() ? new Point(0, 0) : place());
    if (untidy()) {
      items.put("accuracy", pick(List.of(30.0, 400.0, 1e5)));
    }
    items.keySet().removeIf(name -> random.nextDouble() < 2 * untidiness);
    return items;
  }

  private Point place() {
    return new Point(1 + random.nextInt(40) / 1e3, 10);
  }

  private boolean untidy() {
    return random.nextDouble() < untidiness;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
