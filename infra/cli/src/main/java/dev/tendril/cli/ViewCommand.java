package dev.tendril.cli;

import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "view", description = "Show a view's rows, or write them out.")
final class ViewCommand implements Callable<Integer> {
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();
  @Mixin CliResultFileOptions file = new CliResultFileOptions();

  @Parameters(paramLabel = "NAME")
  String name = "";

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "In DPL, on the view's columns.")
  @Nullable String where;

  @Override
  public Integer call() throws IOException, InterruptedException {
    String route =
        HubApiClient.path(
                "/v1/views/%s/rows?format=%s", name, file.given() ? file.format() : "json")
            + (where == null ? "" : HubApiClient.path("&where=%s", where));
    if (file.given()) {
      file.target.write(connection.open().download(route));
      return 0;
    }
    List<JsonNode> rows = connection.open().list(route);
    List<String> columns = rows.isEmpty() ? List.of() : List.copyOf(rows.get(0).propertyNames());
    output.print(
        HubApiClient.JSON.valueToTree(Map.of("items", rows)),
        () -> TerminalFormatter.countedTable(columns, rows, "row"));
    return 0;
  }
}
