package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "import",
    description = "Upload files of readings, and wait until they are stored.",
    sortOptions = false)
final class ImportCommand implements Callable<Integer> {
  /** Maps file extensions to formats. For other files, the hub detects the format. */
  private static final Map<String, String> FORMATS =
      Map.of(
          "csv", "csv",
          "tsv", "csv",
          "ndjson", "ndjson",
          "jsonl", "ndjson",
          "gpx", "gpx",
          "geojson", "geojson",
          "rec", "rec");

  /** Extensions refused locally, since the hub's error would come only after the whole upload. */
  private static final Set<String> UNSUPPORTED =
      Set.of("zip", "tgz", "tar", "kmz", "xlsx", "xls", "ods", "fit");

  /** The most bytes sent for a preview, since the hub responds only after the whole body. */
  private static final int PREVIEW_BYTES = 32 << 20;

  private static final int ERRORS_SHOWN = 10;

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "Files, plain or .gz.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--source",
      required = true,
      paramLabel = "NAME",
      description = "The source to send them to.")
  String source = "";

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Create the source with this type, if it is missing.")
  @Nullable String type;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "csv, json, ndjson, gpx, geojson, google, rec, owntracks, overland or points (default: by the"
              + " file's name, or else its content).")
  @Nullable String format;

  @Option(
      names = "--dry-run",
      description = "Show how the first rows would be read. Store nothing.")
  boolean dryRun;

  @Mixin ColumnMappingOptions mapping = new ColumnMappingOptions();
  @Mixin HubConnectionOptions connection = new HubConnectionOptions();
  @Mixin CliResultPrinter output = new CliResultPrinter();

  @Override
  public Integer call() throws IOException, InterruptedException {
    // Check all paths first, so that a typo is reported before any upload starts.
    for (Path file : files) {
      if (!Files.exists(file)) {
        throw new NoSuchFileException(file.toString());
      }
      if (Files.isDirectory(file)) {
        throw new CommandFailedException(file + " is a folder; name the files in it");
      }
    }
    HubApiClient hub = connection.open();
    String route = HubApiClient.path("/v1/sources/%s", source);
    boolean missing = type != null && isMissing(hub, route, type);
    if (missing && !dryRun) {
      hub.put(route, Map.of("type", Objects.requireNonNull(type)));
    }
    // Collect errors, so that one invalid file does not stop the remaining ones.
    List<String> faults = new ArrayList<>();
    for (Path file : files) {
      if (format == null && UNSUPPORTED.contains(extension(file))) {
        faults.add(
            "%s: %s files are not read; unpack it, or save it as CSV, GPX or GeoJSON"
                .formatted(file, extension(file).toUpperCase(Locale.ROOT)));
        continue;
      }
      try {
        if (dryRun) {
          preview(hub, route, file, missing ? type : null);
        } else {
          report(file, hub.awaitReception(upload(hub, route, file)));
        }
      } catch (CommandFailedException e) {
        faults.add(
            file + ": " + ColumnMappingOptions.withCliOptions(String.valueOf(e.getMessage())));
        if (!e.isInvalid()) {
          break;
        }
        if (e.receptionId() != null) {
          var partial = HubApiClient.JSON.createObjectNode().put("receptionId", e.receptionId());
          print(file, hub.awaitReception(partial));
        }
      }
    }
    if (!faults.isEmpty()) {
      throw new CommandFailedException(String.join("\n", faults));
    }
    return 0;
  }

  private boolean isMissing(HubApiClient hub, String route, String wanted)
      throws InterruptedException {
    if (!hub.exists(route)) {
      return true;
    }
    String actual = hub.get(route).path("type").asString();
    if (!actual.equalsIgnoreCase(wanted)) {
      throw new CommandFailedException(
          "source %s holds %s, not %s; use another source".formatted(source, actual, wanted));
    }
    return false;
  }

  private JsonNode upload(HubApiClient hub, String route, Path file)
      throws IOException, InterruptedException {
    try (InputStream body = withProgress(file)) {
      return hub.upload(route + "/readings" + query(file), () -> body);
    }
  }

  private void preview(HubApiClient hub, String route, Path file, @Nullable String newType)
      throws IOException, InterruptedException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(PREVIEW_BYTES);
      String more = newType == null ? "" : HubApiClient.path("&type=%s", newType);
      String path = route + "/previews" + query(file) + more;
      JsonNode preview = hub.upload(path, () -> new ByteArrayInputStream(start));
      output.print(
          ((ObjectNode) preview).put("file", file.toString()),
          () -> ImportPreviewFormatter.describe(file.toString(), preview));
    }
  }

  private InputStream withProgress(Path file) throws IOException {
    InputStream in = Files.newInputStream(file);
    if (output.json || !TerminalFormatter.ATTACHED) {
      return in;
    }
    var bar = new ProgressBarBuilder().setInitialMax(Files.size(file)).setUnit(" kB", 1000);
    bar.setTaskName(TerminalFormatter.safe(file.getFileName().toString()));
    bar.setStyle(ProgressBarStyle.ASCII).setUpdateIntervalMillis(200).clearDisplayOnFinish();
    return ProgressBar.wrap(in, bar);
  }

  private String query(Path file) {
    return mapping.query(format == null ? FORMATS.getOrDefault(extension(file), "auto") : format);
  }

  private void print(Path file, JsonNode reception) {
    output.print(
        ((ObjectNode) reception).put("file", file.toString()), () -> counts(file, reception));
  }

  private void report(Path file, JsonNode reception) {
    print(file, reception);
    if (reception.path("state").asString().equals("failed")) {
      throw new CommandFailedException(reception.path("reason").asString("its reception failed"));
    }
  }

  private static String counts(Path file, JsonNode reception) {
    var text = new StringBuilder(TerminalFormatter.safe(file.toString()));
    String separator = ":";
    for (String count : List.of("received", "stored", "duplicates", "dropped", "rejected")) {
      text.append("%s %,d %s".formatted(separator, reception.path(count).asLong(0), count));
      separator = ",";
    }
    for (JsonNode error : reception.path("errors").valueStream().limit(ERRORS_SHOWN).toList()) {
      text.append("\n").append(ImportPreviewFormatter.error(error));
    }
    if (reception.path("rejected").asLong(0) > ERRORS_SHOWN) {
      text.append("\n  ... and more, which are in the source's quarantine");
    }
    ImportPreviewFormatter.warnings(reception).forEach(line -> text.append("\n").append(line));
    return text.toString();
  }

  private static String extension(Path file) {
    String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
    return name.replaceFirst("\\.gz$", "").replaceFirst(".*\\.", "");
  }
}
