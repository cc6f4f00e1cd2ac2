package dev.tendril.e2e.views;

import static dev.tendril.testkit.Await.eventually;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestSubscription;
import dev.tendril.e2e.views.LifelogOracle.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Views equal one-off queries, and those and a standing query equal the oracle. */
class ViewEqualsQueryIT {
  private final ApiClient admin = TestHubs.shared().admin();

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void afterRandomEditsCompactionsRetentionAndAPurge(long seed) {
    String type = "ViewRandom" + seed;
    var edits = new RandomEdits(admin, type, seed);
    List<TestView> views = edits.defineViews();
    var steps = new ArrayList<Runnable>(nCopies(68, edits::any));
    steps.addAll(nCopies(6, edits::compact));
    steps.addAll(List.of(edits::expire, edits::purge));
    Collections.shuffle(steps, new Random(seed));

    String positive = "SELECT id FROM %s WHERE level > 0".formatted(type);
    try (TestSubscription watcher = admin.subscribe(Map.of("query", positive))) {
      var next = steps.iterator();
      for (int round = 0; next.hasNext(); round++) {
        // One edit is a step of its own for a view; several usually share one.
        for (int step = 0; step < (round % 2 == 0 ? 17 : 2); step++) {
          next.next().run();
        }
        List<Row> states = edits.oracle().states();
        assertThat(rows("HISTORY(" + type + ")"))
            .containsExactlyInAnyOrderElementsOf(edits.oracle().history());
        assertThat(rows(type)).containsExactlyInAnyOrderElementsOf(states);
        views.forEach(TestView::awaitEqualToQuery);
        List<String> matching =
            states.stream()
                .filter(state -> state.level() != null && state.level() > 0)
                .map(state -> type + "/" + state.subject())
                .toList();
        eventually()
            .untilAsserted(() -> assertThat(entered(watcher)).isEqualTo(Set.copyOf(matching)));
      }
    }
    views.forEach(TestView::delete);
  }

  private List<Row> rows(String relation) {
    return admin.query("SELECT id, serial, level FROM " + relation).stream()
        .map(row -> Row.of(row.path("id").asString(), row))
        .toList();
  }

  /** The subjects whose latest notification is an {@code enter}. A late one is only history. */
  private static Set<String> entered(TestSubscription watcher) {
    var entered = new HashSet<String>();
    for (JsonNode notification : watcher.peek()) {
      if (notification.path("late").asBoolean()) {
        continue;
      }
      String subject = notification.at("/subjects/0").asString();
      if (notification.path("kind").asString().equals("enter")) {
        entered.add(subject);
      } else {
        entered.remove(subject);
      }
    }
    return entered;
  }
}
