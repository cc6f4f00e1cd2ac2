package dev.tendril.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;

class AuditedActionTest {
  /** An end-to-end test checks this table against the OpenAPI document. */
  private static final Path ROUTES = Path.of("../infra/e2e/src/test/resources/routes.txt");

  /** Routes that are not audited, since they change no key or definition and erase nothing. */
  private static final String DAILY_WORK =
      "POST .*/(readings|previews|osmand|overland|owntracks|trials|queries|explain|executions)"
          + "|.* /v1/(backtests|subscriptions|agents|mesh).*|PUT /v1/topology/x";

  @Test
  void everyRouteThatChangesSomethingElseIsAudited() throws IOException {
    List<String> changing =
        Files.readAllLines(ROUTES).stream()
            .filter(line -> line.matches("(POST|PUT|PATCH|DELETE) .*"))
            .map(line -> line.split(" +", 3))
            .map(words -> words[0] + " " + words[1].replaceAll("\\{\\w+}", "x"))
            .toList();

    assertThat(changing).contains("DELETE /v1/subjects/x/x");
    assertThat(changing)
        .filteredOn(route -> isAudited(route) == route.matches(DAILY_WORK))
        .isEmpty();
  }

  private static boolean isAudited(String route) {
    String[] words = route.split(" ", 2);
    return AuditedAction.of(HttpMethod.valueOf(words[0]), PathContainer.parsePath(words[1]))
        .isPresent();
  }
}
