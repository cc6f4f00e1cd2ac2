package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs an XPath query. An incomplete result is printed, but the command then fails. */
@Command(name = "xpath", description = "Query a hierarchy with XPath.")
final class XPathCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "NAME", description = "The hierarchy.")
  String name = "";

  @Parameters(index = "1", paramLabel = "EXPR", description = "XPath 1.0.")
  String xpath = "";

  @Option(
      names = "--max-age",
      paramLabel = "DURATION",
      description = "Allow cached data this old, such as 30s.")
  @Nullable String maxAge;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "Ask about a past time, such as 2026-05-01T08:00:00Z.")
  @Nullable String asOf;

  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();

  @Override
  public Integer call() throws IOException, InterruptedException {
    ObjectNode request = HubApiClient.JSON.createObjectNode();
    request.put("xpath", xpath).put("maxAge", maxAge).put("asOf", asOf);
    String route = HubApiClient.path("/v1/hierarchies/%s/queries", name);
    JsonNode answer = connection.open().post(route, request);
    String value = answer.has("value") ? TerminalFormatter.cell(answer.path("value")) : "unknown";
    output.print(answer, () -> answer.has("nodes") ? table(answer.path("nodes")) : value);
    if (!answer.path("complete").asBoolean()) {
      List<String> missing = answer.path("missing").valueStream().map(JsonNode::asString).toList();
      throw new CommandFailedException(
          "the answer is incomplete; no owner answered for\n" + String.join("\n", missing));
    }
    return 0;
  }

  private static String table(JsonNode nodes) {
    Set<String> columns = new LinkedHashSet<>(List.of("@id"));
    List<JsonNode> rows = new ArrayList<>();
    for (JsonNode node : nodes) {
      ObjectNode row = HubApiClient.JSON.createObjectNode().set("@id", node.path("id"));
      if (node.path("stale").asBoolean(false)) {
        row.put("@stale", true);
      }
      node.path("values").forEachEntry(row::set);
      columns.addAll(row.propertyNames());
      rows.add(row);
    }
    return TerminalFormatter.countedTable(List.copyOf(columns), rows, "node");
  }
}
