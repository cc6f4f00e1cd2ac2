package dev.tendril.e2e.gateway;

import dev.tendril.e2e.harness.Answer;
import dev.tendril.e2e.harness.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** One operation of the OpenAPI document. */
record Route(String method, String path, JsonNode operation) {
  static List<Route> in(JsonNode document) {
    var routes = new ArrayList<Route>();
    for (var path : document.path("paths").properties()) {
      for (var operation : path.getValue().properties()) {
        routes.add(
            new Route(
                operation.getKey().toUpperCase(Locale.ROOT), path.getKey(), operation.getValue()));
      }
    }
    return routes;
  }

  /** Calls it with one value for every part of its path. */
  Answer call(Client client, String parameter, Object body) {
    return client.call(
        method,
        path.replaceAll("\\{[^}]+}", parameter),
        operation.has("requestBody") ? body : null);
  }

  @Override
  public String toString() {
    return method + " " + path;
  }
}
