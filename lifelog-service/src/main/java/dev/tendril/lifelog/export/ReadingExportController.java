package dev.tendril.lifelog.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.history.LifelogReader;
import dev.tendril.lifelog.export.SubjectOrderExporter.ExportRange;
import dev.tendril.lifelog.subjects.CurrentStateRepository;
import dev.tendril.lifelog.subjects.CurrentStateRepository.KeyedState;
import dev.tendril.lifelog.subjects.ReadingTimeRange;
import dev.tendril.lifelog.subjects.SubjectAccessChecker;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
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
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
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

  /** Low, because each export in time order holds a database connection throughout. */
  private static final int IN_TIME_ORDER_AT_ONCE = 2;

  private interface ExportBody {
    void fill(ExportWriter writer) throws IOException;
  }

  private record ExportFile(String name, ReadingExportFormat format, List<String> items) {}

  private final SubjectAccessChecker access;
  private final CurrentStateRepository states;
  private final SubjectOrderExporter exporter;
  private final TimeOrderExporter inTimeOrder;
  private final LifelogReader log;
  private final Semaphore exportPermits = new Semaphore(AT_ONCE);
  private final Semaphore cursorPermits = new Semaphore(IN_TIME_ORDER_AT_ONCE);

  ReadingExportController(
      SubjectAccessChecker access,
      CurrentStateRepository states,
      SubjectOrderExporter exporter,
      TimeOrderExporter inTimeOrder,
      LifelogReader log) {
    this.access = access;
    this.states = states;
    this.exporter = exporter;
    this.inTimeOrder = inTimeOrder;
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
    if (!isByTime(order, file.format())) {
      send(file, response, writer -> exporter.type(type, catalog, extent, writer));
      return;
    }
    if (!cursorPermits.tryAcquire()) {
      throw new OutageException(
          "%d exports in time order are running, which is the most."
              .formatted(IN_TIME_ORDER_AT_ONCE));
    }
    try {
      send(file, response, writer -> inTimeOrder.type(type, catalog, extent, writer));
    } finally {
      cursorPermits.release();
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
    Optional<KeyedState> subject = states.of(access.readable(caller, type, id));
    List<String> items =
        subject.stream()
            .flatMap(keyed -> keyed.state().values().map().keySet().stream())
            .sorted()
            .toList();
    send(
        new ExportFile(type + "-" + id, ReadingExportFormat.named(format), items),
        response,
        writer -> {
          if (subject.isPresent()) {
            exporter.subject(subject.get(), extent, writer);
          }
        });
  }

  private void send(ExportFile file, HttpServletResponse response, ExportBody body)
      throws IOException {
    if (!exportPermits.tryAcquire()) {
      throw new OutageException("%d exports are running, which is the most.".formatted(AT_ONCE));
    }
    try {
      ReadingExportFormat format = file.format();
      String name = file.name().replaceAll("[^\\p{L}\\p{N}_-]", "_") + "." + format.extension();
      var disposition = ContentDisposition.attachment().filename(name, UTF_8).build();
      response.setContentType(format.contentType);
      response.setHeader(HttpHeaders.CONTENT_DISPOSITION, disposition.toString());
      var out = new BufferedOutputStream(response.getOutputStream(), 64 << 10);
      ExportWriter writer = format.open(out, file.items());
      body.fill(writer);
      writer.finish();
    } finally {
      exportPermits.release();
    }
  }
}
