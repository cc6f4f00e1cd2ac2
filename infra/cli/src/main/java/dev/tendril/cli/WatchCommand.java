package dev.tendril.cli;

import static dev.tendril.cli.client.TerminalFormatter.cell;
import static dev.tendril.cli.client.TerminalFormatter.safe;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.NotificationPoller;
import java.io.IOException;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(
    name = "watch",
    description = "Subscribe, and print notifications and the verdict until Ctrl-C.")
final class WatchCommand implements Callable<Integer>, NotificationPoller.Listener {
  @Mixin CliQueryArguments question = new CliQueryArguments();
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();

  @Option(names = "--count", paramLabel = "N", description = "End after this many notifications.")
  long count = Long.MAX_VALUE;

  private volatile boolean ending;

  @Override
  public Integer call() throws IOException, InterruptedException {
    HubApiClient hub = connection.open();
    String field = question.isService() ? "service" : "query";
    var request = question.arguments().put(field, question.text);
    JsonNode subscription = hub.post("/v1/subscriptions", request);
    String id = subscription.path("id").asString();
    var poller = new NotificationPoller(hub, id);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> unsubscribe(poller, id)));
    output.remark("Watching; subscription " + id + " is " + cell(subscription.path("state")));
    try {
      poller.follow(this);
    } catch (CommandFailedException e) {
      if (!ending) {
        throw e;
      }
    }
    return 0;
  }

  @Override
  public boolean show(JsonNode notification) {
    return output.print(notification, () -> line(notification)) && --count > 0;
  }

  @Override
  public void verdictChanged(String verdict) {
    output.remark("Verdict " + verdict);
  }

  private void unsubscribe(NotificationPoller poller, String id) {
    ending = true;
    try {
      poller.unsubscribe();
    } catch (CommandFailedException e) {
      if (!e.isNotFound()) {
        output.remark("Subscription " + id + " could not be ended: " + e.getMessage());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  static String line(JsonNode notification) {
    String late = notification.has("late") ? "late " : "";
    String kind = late + cell(notification.path("kind")) + " " + cell(notification.path("reason"));
    var subjects = new StringJoiner(" ");
    notification.path("subjects").forEach(subject -> subjects.add(cell(subject)));
    var row = new StringJoiner("  ");
    notification.path("row").forEachEntry((name, value) -> row.add(safe(name) + "=" + cell(value)));
    if (notification.hasNonNull("message")) {
      row.add(safe(notification.path("message").asString()));
    }
    return "%s  %-12s  %s  %s".formatted(cell(notification.path("time")), kind, subjects, row);
  }
}
