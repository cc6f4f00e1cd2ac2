package dev.tendril.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Entry point of the command line. Exits with 0 on success, 1 on failure and 2 on wrong usage. */
@Command(
    name = "tendril",
    description = "A self-hosted platform for live location and sensor data.",
    subcommands = {
      ImportCommand.class,
      QueryCommand.class,
      ViewCommand.class,
      XPathCommand.class,
      WatchCommand.class,
      BacktestCommand.class,
      ApiKeyCommand.class,
      ApplyCommand.class,
      ExportCommand.class
    },
    footer = {
      "  up       Run a hub in the foreground.",
      "  service  Run one more instance of a service, in a running hub.",
      "  backup   Copy a hub's data and secrets to a file, while it runs.",
      "  restore  Make a hub's folder from a backup.",
      "  agent    Run an agent, beside sensors.",
      "  bench    Measure Tendril beside a baseline.",
      "",
      "`tendril COMMAND --help` tells more."
    })
public final class TendrilCli {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private TendrilCli() {}

  public static void main(String[] args) {
    var commands =
        new CommandLine(new TendrilCli())
            .setOut(new PrintWriter(System.out, true, UTF_8))
            .setErr(new PrintWriter(System.err, true, UTF_8))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((fault, command, parsed) -> fail(fault, command));
    System.exit(commands.execute(args.length == 0 ? new String[] {"--help"} : args));
  }

  private static int fail(Exception fault, CommandLine command) {
    List<String> lines = describe(fault).lines().map(TerminalFormatter::safe).toList();
    command.getErr().println("tendril: " + String.join("\n  ", lines));
    return 1;
  }

  private static String describe(Exception fault) {
    if (fault instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file or folder";
    }
    if (fault instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    return fault instanceof CommandFailedException
        ? String.valueOf(fault.getMessage())
        : fault.toString();
  }
}
