package dev.tendril.cli;

import static dev.tendril.cli.client.HubApiClient.JSON;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Arguments shared by the commands that run a query: its text or its name, and parameters. */
final class CliQueryArguments {
  @Parameters(paramLabel = "DPL|SERVICE", description = "A query in quotes, or a service's name.")
  String text = "";

  @Option(
      names = {"-p", "--param"},
      paramLabel = "NAME=VALUE",
      description = "A parameter, such as range='100 feet'. A value that is JSON goes as JSON.")
  Map<String, String> params = new LinkedHashMap<>();

  @Option(
      names = "--self",
      paramLabel = "TYPE/ID",
      description = "The subject that Self stands for (admins only).")
  @Nullable String self;

  /** Whether the text names a service (a saved query). A single word cannot be a query. */
  boolean isService() {
    return text.matches("[\\p{L}\\p{N}_.-]+");
  }

  /** Builds the request body's {@code params} and {@code self} fields. */
  ObjectNode arguments() {
    ObjectNode body = JSON.createObjectNode();
    params.forEach((name, value) -> body.withObjectProperty("params").set(name, typed(value)));
    return self == null ? body : body.put("self", self);
  }

  private static JsonNode typed(String value) {
    try {
      return value.isBlank() ? JSON.getNodeFactory().stringNode(value) : JSON.readTree(value);
    } catch (JacksonException notJson) {
      return JSON.getNodeFactory().stringNode(value);
    }
  }
}
