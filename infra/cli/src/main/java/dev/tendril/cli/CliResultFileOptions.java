package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.TerminalFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options with which a command gives its rows as a file, and not as a table. */
final class CliResultFileOptions {
  private static final List<String> FORMATS = List.of("csv", "geojson", "parquet");

  @Mixin CliDownloadTarget target = new CliDownloadTarget();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, geojson or parquet (default: by the file's name, else a table).")
  @Nullable String format;

  boolean given() {
    return format != null || target.file != null;
  }

  String format() {
    String chosen =
        format == null ? target.formatAmong(FORMATS).orElse("") : format.toLowerCase(Locale.ROOT);
    if (!FORMATS.contains(chosen)) {
      throw new CommandFailedException(
          "give --format as csv, geojson or parquet; for JSON, use --json");
    }
    if (chosen.equals("parquet") && target.file == null && TerminalFormatter.ATTACHED) {
      throw new CommandFailedException("Parquet is not text; name a file with -o");
    }
    return chosen;
  }
}
