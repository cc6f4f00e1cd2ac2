package dev.tendril.cli;

import dev.tendril.cli.client.Failure;
import dev.tendril.cli.client.HubClient;
import dev.tendril.cli.client.Terminal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

/** {@code tendril query}. */
@Command(name = "query", description = "Run a query or a service once.")
final class Query implements Callable<Integer> {
  @Mixin Question question = new Question();
  @Mixin Connection connection = new Connection();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws IOException, InterruptedException {
    HubClient hub = connection.open();
    JsonNode result =
        question.isService()
            ? execute(hub)
            : hub.post("/v1/queries", question.arguments().put("query", question.text));
    output.print(result, () -> table(result));
    return 0;
  }

  private JsonNode execute(HubClient hub) throws InterruptedException {
    String executions = HubClient.path("/v1/services/%s/executions", question.text);
    JsonNode reception = hub.awaitReception(hub.post(executions, question.arguments()));
    if (!reception.hasNonNull("result")) {
      throw new Failure(reception.path("reason").asString("the execution failed"));
    }
    return reception.path("result");
  }

  private static String table(JsonNode result) {
    List<String> columns = result.path("columns").valueStream().map(JsonNode::asString).toList();
    List<JsonNode> rows = result.path("rows").valueStream().toList();
    return "%s%n(%,d %s)"
        .formatted(Terminal.table(columns, rows), rows.size(), rows.size() == 1 ? "row" : "rows");
  }
}
