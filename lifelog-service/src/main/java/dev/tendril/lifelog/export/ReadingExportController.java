package dev.tendril.lifelog.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.export.ReadingExporter.ExportRange;
import dev.tendril.lifelog.subjects.ReadingTimeRange;
import dev.tendril.lifelog.subjects.SubjectAccessChecker;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
@Tag(name = "Subjects")
final class ReadingExportController {
  private static final int AT_ONCE = 16;

  private record ExportFile(String name, ReadingExportFormat format, List<String> items) {}

  private final SubjectAccessChecker access;
  private final ReadingExporter exporter;
  private final LifelogReader log;
  private final Semaphore exportPermits = new Semaphore(AT_ONCE);

  ReadingExportController(
      SubjectAccessChecker access, ReadingExporter exporter, LifelogReader log) {
    this.access = access;
    this.exporter = exporter;
    this.log = log;
  }

  @Operation(summary = "Export the readings of a type and its subtypes")
  @ApiResponse(
      responseCode = "200",
      description = "A file in that format",
      content = @Content(mediaType = "*/*", schema = @Schema(type = "string", format = "binary")))
  @GetMapping("/v1/subjects/{type}/export")
  void exportType(
      ApiCaller caller,
      @PathVariable String type,
      @Parameter(description = "ndjson, csv, geojson or gpx") @RequestParam(defaultValue = "ndjson")
          String format,
      @Parameter(description = "subject, or time to interleave the subjects")
          @RequestParam(defaultValue = "subject")
          String order,
      ReadingTimeRange span,
      HttpServletResponse response)
      throws IOException {
    // Take the change log's end before reading the types, so that every item has a column.
    long head = log.head();
    TypeCatalog catalog = access.readable(caller, type);
    List<String> items =
        catalog.properties(type).values().stream().map(TypeCatalog.Property::name).toList();
    ExportRange extent = new ExportRange(span, head, catalog.family(type).size() > 1);
    ExportFile file = new ExportFile(type, ReadingExportFormat.named(format), items);
    List<String> types = catalog.familyNames(type);
    if (isByTime(order, file.format())) {
      send(file, response, writer -> exporter.byTime(ReadingFilter.ofTypes(types), extent, writer));
    } else {
      send(file, response, writer -> exporter.bySubject(types, extent, writer));
    }
  }

  private static boolean isByTime(String order, ReadingExportFormat format) {
    boolean byTime = order.equalsIgnoreCase("time");
    if (!byTime && !order.equalsIgnoreCase("subject")) {
      throw new BadInputException(
          "'%s' is not an order. Use subject or time.".formatted(NameRules.excerpt(order)));
    }
    if (byTime && format == ReadingExportFormat.GPX) {
      throw new BadInputException(
          "GPX has a track for each subject. For order=time, use another format.");
    }
    return byTime;
  }

  @Operation(summary = "Export one subject's readings")
  @ApiResponse(
      responseCode = "200",
      description = "A file in that format",
      content = @Content(mediaType = "*/*", schema = @Schema(type = "string", format = "binary")))
  @GetMapping("/v1/subjects/{type}/{id}/export")
  void exportSubject(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @Parameter(description = "ndjson, csv, geojson or gpx") @RequestParam(defaultValue = "ndjson")
          String format,
      ReadingTimeRange span,
      HttpServletResponse response)
      throws IOException {
    ExportRange extent = new ExportRange(span, log.head(), false);
    SubjectId subject = access.readable(caller, type, id).id();
    List<String> items =
        log.states().of(subject).stream()
            .flatMap(state -> state.values().map().keySet().stream())
            .sorted()
            .toList();
    send(
        new ExportFile(type + "-" + id, ReadingExportFormat.named(format), items),
        response,
        writer -> exporter.byTime(ReadingFilter.ofSubject(subject), extent, writer));
  }

  private void send(ExportFile file, HttpServletResponse response, Consumer<ExportWriter> body)
      throws IOException {
    if (!exportPermits.tryAcquire()) {
      throw new OutageException("%d exports are running, which is the most.".formatted(AT_ONCE));
    }
    try {
      ReadingExportFormat format = file.format();
      // Open the writer before setting headers, since it may refuse.
      var out = new BufferedOutputStream(response.getOutputStream(), 64 << 10);
      ExportWriter writer = format.open(out, file.items());
      String name = file.name().replaceAll("[^\\p{L}\\p{N}_-]", "_") + "." + format.extension();
      var disposition = ContentDisposition.attachment().filename(name, UTF_8).build();
      response.setContentType(format.contentType);
      response.setHeader(HttpHeaders.CONTENT_DISPOSITION, disposition.toString());
      body.accept(writer);
      writer.finish();
    } catch (UncheckedIOException e) {
      // Spring recognises a client that has gone away by the cause.
      throw Objects.requireNonNull(e.getCause());
    } finally {
      exportPermits.release();
    }
  }
}
