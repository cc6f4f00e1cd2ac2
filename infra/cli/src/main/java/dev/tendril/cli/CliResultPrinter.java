package dev.tendril.cli;

import dev.tendril.cli.client.TerminalFormatter;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** Prints results as text, or as JSON with {@code --json}. Status messages go to stderr. */
final class CliResultPrinter {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec command;

  @Option(names = "--json", description = "Print JSON, one value a line.")
  boolean json;

  /** Returns false if standard output is closed, as when it is piped to {@code head}. */
  boolean print(JsonNode result, Supplier<String> forPeople) {
    PrintWriter out = command.root().commandLine().getOut();
    out.println(json ? TerminalFormatter.json(result) : forPeople.get());
    return !out.checkError();
  }

  void remark(String text) {
    command.root().commandLine().getErr().println(TerminalFormatter.safe(text));
  }
}
