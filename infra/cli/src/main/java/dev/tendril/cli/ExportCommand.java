package dev.tendril.cli;

import static dev.tendril.cli.client.HubApiClient.path;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write out the readings of a type or of one subject.")
final class ExportCommand implements Callable<Integer> {
  private static final List<String> FORMATS = List.of("ndjson", "csv", "geojson", "gpx");

  @Mixin HubConnectionOptions connection = new HubConnectionOptions();

  @Parameters(paramLabel = "TYPE[/ID]")
  String subject = "";

  @Mixin CliDownloadTarget target = new CliDownloadTarget();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "ndjson, csv, geojson or gpx (default: by the file's name, else ndjson).")
  @Nullable String format;

  @Option(names = "--json", description = "The same as --format ndjson.")
  boolean json;

  @Option(names = "--from", paramLabel = "TIME", description = "The start, in RFC 3339.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "The end, in RFC 3339.")
  @Nullable String to;

  @Option(
      names = "--order",
      paramLabel = "ORDER",
      description = "subject (the default), or time to interleave a type's subjects.")
  @Nullable String order;

  @Override
  public Integer call() throws IOException, InterruptedException {
    String[] parts = subject.split("/", 2);
    String route =
        path("/v1/subjects/%s", parts[0])
            + (parts.length > 1 ? path("/%s", parts[1]) : "")
            + path("/export?format=%s", format())
            + (from == null ? "" : path("&from=%s", from))
            + (to == null ? "" : path("&to=%s", to))
            + (order == null || parts.length > 1 ? "" : path("&order=%s", order));
    target.write(connection.open().download(route));
    return 0;
  }

  private String format() {
    if (format != null) {
      return format;
    }
    return json ? "ndjson" : target.formatAmong(FORMATS).orElse("ndjson");
  }
}
