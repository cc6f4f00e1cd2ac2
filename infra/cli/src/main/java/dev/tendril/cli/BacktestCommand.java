package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "backtest",
    description = "Print what a subscriber would have heard of the stored readings.")
final class BacktestCommand implements Callable<Integer> {
  @Mixin CliQueryArguments question = new CliQueryArguments();
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "Start here, such as 2026-05-01 or 2026-05-01T08:00:00Z (default: the first reading).")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "End before this time (default: at the last reading).")
  @Nullable String to;

  @Override
  public Integer call() throws IOException, InterruptedException {
    HubApiClient hub = connection.open();
    ObjectNode request =
        question.arguments().put(question.isService() ? "service" : "query", question.text);
    JsonNode reception =
        hub.awaitReception(hub.post("/v1/backtests", request.put("from", from).put("to", to)));
    if (!reception.hasNonNull("result")) {
      throw new CommandFailedException(reception.path("reason").asString("the backtest failed"));
    }
    JsonNode notifications = reception.at("/result/notifications");
    for (JsonNode notification : notifications) {
      if (!output.print(notification, () -> WatchCommand.line(notification))) {
        break;
      }
    }
    int count = notifications.size();
    output.remark("%,d notification%s".formatted(count, count == 1 ? "" : "s"));
    reception.at("/result/warnings").forEach(each -> output.remark("Warning: " + each.asString()));
    return 0;
  }
}
