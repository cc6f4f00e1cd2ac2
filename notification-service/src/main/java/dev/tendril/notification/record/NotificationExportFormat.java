package dev.tendril.notification.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.web.SafeCsvWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/** The file formats in which the notification history can be downloaded. */
enum NotificationExportFormat {
  CSV("text/csv"),
  NDJSON("application/x-ndjson");

  private static final List<String> COLUMNS =
      List.of(
          ("time subscriber kind reason subjects row priority message service version params node"
                  + " storedAt deliveredAt deliveredTo acknowledgedAt acknowledgedBy"
                  + " acknowledgedKey removedAt removal subscription id"
                  + " receivedAt receivedBy late erased")
              .split(" "));

  private final String mediaType;

  NotificationExportFormat(String mediaType) {
    this.mediaType = mediaType;
  }

  /** Picks by the format parameter, or else by the Accept header. Empty means paged JSON. */
  static Optional<NotificationExportFormat> asked(
      @Nullable String format, List<MediaType> accepted) {
    for (NotificationExportFormat export : values()) {
      if (format == null
          ? !accepted.isEmpty() && export.mediaType().equalsTypeAndSubtype(accepted.get(0))
          : export.name().equalsIgnoreCase(format)) {
        return Optional.of(export);
      }
    }
    if (format != null && !format.equalsIgnoreCase("json")) {
      throw new BadInputException(
          "'%s' is not a format of the record. Use json, csv or ndjson."
              .formatted(NameRules.excerpt(format)));
    }
    return Optional.empty();
  }

  MediaType mediaType() {
    return MediaType.valueOf(mediaType + ";charset=UTF-8");
  }

  String fileName() {
    return "notifications." + NameRules.fold(name());
  }

  void write(Iterable<NotificationLogEntry> entries, OutputStream out) throws IOException {
    if (this == CSV) {
      // Without a byte order mark, Excel reads UTF-8 as a local code page.
      out.write("\uFEFF".getBytes(UTF_8));
      SafeCsvWriter sheet = new SafeCsvWriter(out);
      sheet.row(COLUMNS);
      entries.forEach(entry -> sheet.row(cells(entry)));
      sheet.finish();
    } else {
      for (NotificationLogEntry entry : entries) {
        out.write(JsonMappers.TEXT.writeValueAsBytes(entry));
        out.write('\n');
      }
    }
  }

  private static List<String> cells(NotificationLogEntry entry) {
    JsonNode fields = JsonMappers.TEXT.readTree(JsonMappers.TEXT.writeValueAsString(entry));
    return COLUMNS.stream().map(column -> text(fields.path(column))).toList();
  }

  private static String text(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(JsonNode::asString).collect(Collectors.joining(", "));
    }
    return value.isObject() ? value.toString() : value.isNull() ? "" : value.asString("");
  }
}
