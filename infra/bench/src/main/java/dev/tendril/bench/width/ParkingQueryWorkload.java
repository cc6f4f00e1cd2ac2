package dev.tendril.bench.width;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * Asks XPath queries about parking spaces that keep changing, and checks every answer. Each client
 * has areas of its own to change and ask about, so it knows what a fresh answer must be.
 */
final class ParkingQueryWorkload {
  /** One answered query: where it was evaluated, and how many spaces it covered. */
  record EvaluatedQuery(String instance, int subqueries, int spaces) {}

  static final int CLIENTS = 4;

  private static final String PATH = "/v1/hierarchies/parking";
  private static final int SPACES = 100_000;
  private static final int IN_CITY = 20_000;
  private static final int IN_AREA = 200;

  private final BenchmarkHttpClient admin;
  private final boolean[] free = new boolean[SPACES];

  ParkingQueryWorkload(BenchmarkHttpClient admin) throws IOException {
    this.admin = admin;
    IntStream.range(0, SPACES).forEach(space -> free[space] = Integer.bitCount(space) % 2 == 0);
    admin.define("Space", "spaces", Map.of());
    admin.awaitDone(
        admin.stream(
            "spaces", () -> IntStream.range(0, SPACES).mapToObj(this::reading).iterator()));
    admin.call("PUT", PATH, Map.of("type", "Space", "levels", List.of("city", "area", "space")));
  }

  List<JsonNode> owners() throws IOException {
    return admin.get(PATH + "/owners?limit=1000").path("items").valueStream().toList();
  }

  /**
   * Of 1,000 queries, one counts all spaces, ten a city's, and the rest list an area's free ones.
   */
  EvaluatedQuery next(int client, SplittableRandom random) throws IOException {
    // The square favours low numbers: the first of the five cities gets 45% of the queries.
    int turn = (int) (Math.pow(random.nextDouble(), 2) * SPACES / IN_AREA / CLIENTS);
    int first = (turn * CLIENTS + client) * IN_AREA;
    String city = "/city[@id='c%d']".formatted(first / IN_CITY);
    int kind = random.nextInt(1_000);
    if (kind <= 10) {
      int spaces = kind == 0 ? SPACES : IN_CITY;
      JsonNode answer = ask("count(%s//space)".formatted(kind == 0 ? "" : city));
      return checked(answer, answer.path("value").asInt(-1) == spaces, spaces);
    }
    if (random.nextInt(50) == 0) {
      int changed = first + random.nextInt(IN_AREA);
      free[changed] = !free[changed];
      admin.awaitDone(admin.send("spaces", reading(changed).getBytes(UTF_8)));
    }
    JsonNode answer = ask(city + "/area[@id='a%d']/space[free='true']".formatted(first / IN_AREA));
    List<Integer> expected =
        IntStream.range(first, first + IN_AREA).filter(space -> free[space]).boxed().toList();
    List<Integer> found =
        answer
            .path("nodes")
            .valueStream()
            .map(node -> Integer.valueOf(node.path("id").asString()))
            .sorted()
            .toList();
    return checked(answer, found.equals(expected), IN_AREA);
  }

  private JsonNode ask(String xpath) throws IOException {
    return admin.call("POST", PATH + "/queries", Map.of("xpath", xpath));
  }

  private static EvaluatedQuery checked(JsonNode answer, boolean right, int spaces) {
    if (!right || !answer.path("complete").asBoolean()) {
      throw new IllegalStateException("A wrong answer: " + answer);
    }
    JsonNode route = answer.path("route");
    return new EvaluatedQuery(
        route.path("instance").asString(), route.path("subqueries").asInt(), spaces);
  }

  private String reading(int space) {
    return "{\"subject\":\"%d\",\"values\":{\"city\":\"c%d\",\"area\":\"a%d\",\"free\":%b}}"
        .formatted(space, space / IN_CITY, space / IN_AREA, free[space]);
  }
}
