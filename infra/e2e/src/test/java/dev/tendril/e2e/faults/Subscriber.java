package dev.tendril.e2e.faults;

import static dev.tendril.e2e.harness.Patience.eventually;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.faults.Oracle.Alert;
import dev.tendril.e2e.faults.Oracle.Step;
import dev.tendril.e2e.faults.Oracle.Watch;
import dev.tendril.e2e.harness.Client;
import dev.tendril.e2e.harness.Subscription;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads an inbox as the manual tells an app to: it drops repeats by id, and acknowledges. */
final class Subscriber implements AutoCloseable {
  private final Watch watch;
  private final Subscription subscription;
  private final Map<String, JsonNode> heard = new LinkedHashMap<>();
  private final Set<String> acknowledged = new HashSet<>();
  private final Set<String> owed = new HashSet<>();

  Subscriber(Client client, Watch watch) {
    this.watch = watch;
    subscription = client.subscribe(Map.of("query", watch.query));
  }

  /** Reads a page, and leaves it in the inbox, from where it must come again unchanged. */
  synchronized List<String> look(Caller caller) {
    var ids = new ArrayList<String>();
    String path = subscription.path() + "/notifications?limit=1000";
    var page = caller.attempt(200, () -> subscription.client().get(path));
    for (JsonNode notification : page.map(each -> each.items()).orElse(List.of())) {
      String id = notification.path("id").asString();
      assertThat(acknowledged.contains(id)).as("%s came after its 204", id).isFalse();
      assertThat(heard.computeIfAbsent(id, first -> notification)).isEqualTo(notification);
      ids.add(id);
    }
    owed.addAll(ids);
    return ids;
  }

  /** Reads a page, and acknowledges it. */
  synchronized void read(Caller caller) {
    List<String> ids = look(caller);
    if (!ids.isEmpty()) {
      // An acknowledgement that fails may have counted all the same.
      ids.forEach(owed::remove);
      String path = subscription.path() + "/acks";
      caller
          .attempt(204, () -> subscription.client().post(path, Map.of("ids", ids)))
          .ifPresent(answer -> acknowledged.addAll(ids));
    }
  }

  /** Returns how many it has heard. The alerts of one reading may come in any order. */
  synchronized int assertHeardTheOracle(List<Step> steps) {
    List<Alert> expected = Oracle.alerts(watch, steps);
    var caller = new Caller();
    eventually()
        .untilAsserted(
            () -> {
              read(caller);
              assertThat(heard.size()).as("%s", watch).isGreaterThanOrEqualTo(expected.size());
            });
    List<Alert> alerts = heard.values().stream().map(Alert::of).toList();
    var missing = new HashSet<>(expected);
    alerts.forEach(missing::remove);
    assertThat(missing).as("Alerts of %s that never came", watch).isEmpty();
    assertThat(alerts.size()).as("Alerts of %s", watch).isEqualTo(expected.size());
    assertThat(alerts.stream().collect(groupingBy(Alert::team)).values())
        .allSatisfy(ofTeam -> assertThat(ofTeam).isSortedAccordingTo(comparing(Alert::time)));
    assertThat(owed).as("Left the inbox unacknowledged").isEmpty();
    return alerts.size();
  }

  @Override
  public void close() {
    subscription.close();
  }
}
