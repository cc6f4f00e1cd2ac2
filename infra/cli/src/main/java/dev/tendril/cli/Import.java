package dev.tendril.cli;

import static dev.tendril.cli.client.Terminal.cell;

import dev.tendril.cli.client.Failure;
import dev.tendril.cli.client.HubClient;
import dev.tendril.cli.client.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

/** {@code tendril import}. */
@Command(
    name = "import",
    description = "Upload files of readings, and wait until they are stored.",
    sortOptions = false)
final class Import implements Callable<Integer> {
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "csv", "text/csv",
          "tsv", "text/csv",
          "txt", "text/csv",
          "json", "application/json",
          "ndjson", "application/x-ndjson",
          "jsonl", "application/x-ndjson");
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
      description = "csv, json or ndjson (default: by the file's name).")
  @Nullable String format;

  @Mixin Mapping mapping = new Mapping();
  @Mixin Connection connection = new Connection();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws IOException, InterruptedException {
    // A slip in the last name should not show only after the first file has been sent.
    for (Path file : files) {
      if (!Files.exists(file)) {
        throw new NoSuchFileException(file.toString());
      }
      if (Files.isDirectory(file)) {
        throw new Failure(file + " is a folder; name the files in it");
      }
      mediaType(file);
    }
    HubClient hub = connection.open();
    String route = HubClient.path("/v1/sources/%s", source);
    if (type != null) {
      ensureSource(hub, route, type);
    }
    for (Path file : files) {
      try {
        report(file, hub.awaitReception(upload(hub, route, file)));
      } catch (Failure e) {
        throw e.about(file);
      }
    }
    return 0;
  }

  private void ensureSource(HubClient hub, String route, String wanted)
      throws InterruptedException {
    if (!hub.exists(route)) {
      hub.put(route, Map.of("type", wanted));
      return;
    }
    String actual = hub.get(route).path("type").asString();
    if (!actual.equalsIgnoreCase(wanted)) {
      throw new Failure(
          "source %s holds %s, not %s; use another source".formatted(source, actual, wanted));
    }
  }

  private JsonNode upload(HubClient hub, String route, Path file)
      throws IOException, InterruptedException {
    try (InputStream body = withProgress(file)) {
      return hub.upload(
          route + "/readings" + mapping.query(),
          mediaType(file),
          lowerName(file).endsWith(".gz"),
          () -> body);
    }
  }

  private InputStream withProgress(Path file) throws IOException {
    InputStream in = Files.newInputStream(file);
    if (output.json || !Terminal.ATTACHED) {
      return in;
    }
    return ProgressBar.wrap(
        in,
        new ProgressBarBuilder()
            .setTaskName(Terminal.safe(file.getFileName().toString()))
            .setInitialMax(Files.size(file))
            .setUnit(" kB", 1000)
            .setStyle(ProgressBarStyle.ASCII)
            .setUpdateIntervalMillis(200)
            .clearDisplayOnFinish());
  }

  private String mediaType(Path file) {
    String suffix = lowerName(file).replaceFirst("\\.gz$", "").replaceFirst(".*\\.", "");
    String mediaType = MEDIA_TYPES.get(format == null ? suffix : format.toLowerCase(Locale.ROOT));
    if (mediaType == null) {
      throw new Failure(
          "cannot tell the format of " + file + "; give --format csv, json or ndjson");
    }
    return mediaType;
  }

  private void report(Path file, JsonNode reception) {
    output.print(
        ((ObjectNode) reception).put("file", file.toString()), () -> counts(file, reception));
    if (reception.path("state").asString().equals("failed")) {
      throw new Failure(reception.path("reason").asString("its reception failed"));
    }
  }

  private static String counts(Path file, JsonNode reception) {
    var text = new StringBuilder(Terminal.safe(file.toString()));
    String separator = ":";
    for (String count : List.of("received", "stored", "duplicates", "dropped", "rejected")) {
      text.append("%s %,d %s".formatted(separator, reception.path(count).asLong(0), count));
      separator = ",";
    }
    for (JsonNode error : reception.path("errors").valueStream().limit(ERRORS_SHOWN).toList()) {
      text.append(error.hasNonNull("line") ? "\n  line " + error.path("line") + ": " : "\n  ");
      text.append(cell(error.path("message")));
    }
    if (reception.path("rejected").asLong(0) > ERRORS_SHOWN) {
      text.append("\n  ... and more, which are in the source's quarantine");
    }
    return text.toString();
  }

  private static String lowerName(Path file) {
    return file.getFileName().toString().toLowerCase(Locale.ROOT);
  }
}
