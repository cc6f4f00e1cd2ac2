package dev.tendril.cli;

import dev.tendril.cli.client.Terminal;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** Where a command's results go: to people, or to scripts. Remarks go to standard error. */
final class Output {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec command;

  @Option(names = "--json", description = "Print JSON, one value a line.")
  boolean json;

  /** Returns false once nobody reads any more, as after {@code | head}. */
  boolean print(JsonNode result, Supplier<String> forPeople) {
    PrintWriter out = command.root().commandLine().getOut();
    out.println(json ? Terminal.json(result) : forPeople.get());
    return !out.checkError();
  }

  void remark(String text) {
    command.root().commandLine().getErr().println(Terminal.safe(text));
  }
}
