package dev.tendril.e2e.views;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A view under test. Its oracle is the same query, run once as SQL. */
record TestView(ApiClient admin, String name, String query) {
  static TestView define(ApiClient admin, String name, String query) {
    TestView view = new TestView(admin, name, query);
    admin.put(view.path(), Map.of("query", query)).expect(200);
    return view;
  }

  String path() {
    return "/v1/views/" + name;
  }

  List<JsonNode> rows() {
    return admin.all(path() + "/rows");
  }

  /** Waits until it equals its query, to the last digit. */
  List<JsonNode> awaitEqualToQuery() {
    List<JsonNode> expected = admin.query(query);
    eventually()
        .untilAsserted(
            () -> assertThat(rows()).as(query).containsExactlyInAnyOrderElementsOf(expected));
    return expected;
  }

  void delete() {
    admin.delete(path()).expect(204);
  }
}
