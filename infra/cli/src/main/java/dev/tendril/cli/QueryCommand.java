package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "query", description = "Run a query or a service once.")
final class QueryCommand implements Callable<Integer> {
  @Mixin CliQueryArguments question = new CliQueryArguments();
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();
  @Mixin CliResultFileOptions file = new CliResultFileOptions();

  @Option(names = "--frames", paramLabel = "DIR", description = "Save camera frames there.")
  @Nullable Path frames;

  @Override
  public Integer call() throws IOException, InterruptedException {
    HubApiClient hub = connection.open();
    if (file.given()) {
      if (question.isService()) {
        throw new CommandFailedException(
            "a service's result comes only as a table or with --json; for a file, give its query");
      }
      file.target.write(hub.download("/v1/queries?format=" + file.format(), request()));
      return 0;
    }
    JsonNode result = question.isService() ? execute(hub) : hub.post("/v1/queries", request());
    if (frames != null) {
      CameraFrameSaver.save(result, frames);
    }
    output.print(result, () -> table(result));
    JsonNode gaps = result.path("gaps");
    gaps.forEach(gap -> output.remark("Incomplete. " + TerminalFormatter.safe(gap.asString())));
    return gaps.isEmpty() ? 0 : 1;
  }

  private JsonNode request() {
    return question.arguments().put("query", question.text);
  }

  private JsonNode execute(HubApiClient hub) throws InterruptedException {
    String executions = HubApiClient.path("/v1/services/%s/executions", question.text);
    JsonNode reception = hub.awaitReception(hub.post(executions, question.arguments()));
    if (!reception.hasNonNull("result")) {
      throw new CommandFailedException(reception.path("reason").asString("the execution failed"));
    }
    return reception.path("result");
  }

  private static String table(JsonNode result) {
    CameraFrameSaver.hide(result);
    List<String> columns = result.path("columns").valueStream().map(JsonNode::asString).toList();
    return TerminalFormatter.countedTable(
        columns, result.path("rows").valueStream().toList(), "row");
  }
}
