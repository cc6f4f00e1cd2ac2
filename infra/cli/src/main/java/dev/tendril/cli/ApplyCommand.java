package dev.tendril.cli;

import static dev.tendril.cli.client.HubApiClient.JSON;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.TerminalFormatter;
import dev.tendril.cli.client.YamlDefinitionLoader;
import dev.tendril.cli.client.YamlDefinitionLoader.Definition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
    name = "apply",
    description =
        "Save the types, sources, algorithms, views, services and hierarchies in YAML files.")
final class ApplyCommand implements Callable<Integer> {
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();

  @Parameters(arity = "1..*", paramLabel = "FILE")
  List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    var definitions = new YamlDefinitionLoader();
    for (Path file : files) {
      try (var in = Files.newInputStream(file)) {
        definitions.read(in);
      } catch (CommandFailedException e) {
        throw e.about(file);
      }
    }
    List<Definition> ordered = definitions.inOrder();
    if (ordered.isEmpty()) {
      throw new CommandFailedException("found no definitions to apply");
    }
    HubApiClient hub = connection.open();
    for (Definition definition : ordered) {
      try {
        report(definition, hub.put(definition.path(), definition.body()));
      } catch (CommandFailedException e) {
        throw e.about(definition);
      }
    }
    return 0;
  }

  private void report(Definition definition, JsonNode answer) {
    String version = answer.has("version") ? " (version " + answer.path("version") + ")" : "";
    var json = JSON.createObjectNode().put("section", definition.section());
    json.put("name", definition.name()).set("result", answer);
    output.print(json, () -> TerminalFormatter.safe("Saved " + definition + version));
  }
}
