package dev.tendril.cli;

import dev.tendril.cli.client.HubApiClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** Options that map a file's columns to readings. Each one's last alias is its URL parameter. */
final class ColumnMappingOptions {
  private static final Pattern PARAMETER =
      Pattern.compile(
          "(?<= )(?:(?:subject|time|lat|lon|location|id)Column|subject|time|timeFormat|zone|overlap"
              + "|separator|decimal|charset|format)=");

  @Option(
      names = {"--subject-column", "--subjectColumn"},
      paramLabel = "NAME",
      description = "The column with the subject's id; repeat it to join several.")
  List<String> subjectColumns = new ArrayList<>();

  @Option(
      names = "--subject",
      paramLabel = "ID",
      description = "Whose they are, if the file does not say.")
  @Nullable String subject;

  @Option(
      names = {"--time-column", "--timeColumn"},
      paramLabel = "NAME",
      description = "The column with the time.")
  @Nullable String timeColumn;

  @Option(names = "--time", paramLabel = "TIME", description = "The time, for a file with none.")
  @Nullable String time;

  @Option(
      names = {"--time-format", "--timeFormat"},
      paramLabel = "PATTERN",
      description = "How times are written, such as 'dd/MM/yyyy HH:mm' or spreadsheet-days.")
  @Nullable String timeFormat;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The zone of times that have none, such as UTC.")
  @Nullable String zone;

  @Option(
      names = {"--lat-column", "--latColumn"},
      paramLabel = "NAME",
      description = "The column with the latitude.")
  @Nullable String latColumn;

  @Option(
      names = {"--lon-column", "--lonColumn"},
      paramLabel = "NAME",
      description = "The column with the longitude.")
  @Nullable String lonColumn;

  @Option(
      names = {"--location-column", "--locationColumn"},
      paramLabel = "NAME",
      description = "The column with \"lat, lon\".")
  @Nullable String locationColumn;

  @Option(
      names = {"--id-column", "--idColumn"},
      paramLabel = "NAME",
      description = "The column with each reading's own id.")
  @Nullable String idColumn;

  @Option(
      names = "--overlap",
      paramLabel = "WHICH",
      description = "earlier or later, for a time that occurs twice as the clocks go back.")
  @Nullable String overlap;

  @Option(
      names = "--separator",
      paramLabel = "NAME",
      description = "comma, semicolon, tab or pipe (default: as found).")
  @Nullable String separator;

  @Option(
      names = "--decimal",
      paramLabel = "NAME",
      description = "point or comma (default: as found).")
  @Nullable String decimal;

  @Option(names = "--charset", paramLabel = "NAME", description = "The encoding (default: UTF-8).")
  @Nullable String charset;

  /** Rewrites query parameters in a hub's message as options: zone=UTC becomes --zone=UTC. */
  static String withCliOptions(String message) {
    return PARAMETER.matcher(message).replaceAll("--$0");
  }

  /** Builds the upload's query string, including the leading question mark. */
  String query(String format) {
    var query = new StringBuilder(HubApiClient.path("?format=%s", format));
    for (OptionSpec option : CommandSpec.forAnnotatedObject(this).options()) {
      String parameter = option.names()[option.names().length - 1].substring("--".length());
      Object given = option.getValue();
      for (Object value : given instanceof List<?> all ? all : Collections.singleton(given)) {
        query.append(value == null ? "" : HubApiClient.path("&%s=%s", parameter, value));
      }
    }
    return query.toString();
  }
}
