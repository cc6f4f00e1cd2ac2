package dev.tendril.ingest.uploads;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.events.UploadRoute;
import dev.tendril.platform.requests.ParsesOwnQueryString;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.readings.formats.HttpUpload;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Accepts and previews uploads. filter-service uses the previews to parse test readings. */
@RestController
@ParsesOwnQueryString
@Tag(name = "Readings")
@AllowRoles({KeyRole.DEVICE, KeyRole.AGENT})
final class UploadController {
  private final UploadService uploads;
  private final HttpUploadReceiver receiver;

  UploadController(UploadService uploads, HttpUploadReceiver receiver) {
    this.uploads = uploads;
    this.receiver = receiver;
  }

  @Operation(
      summary = "Send readings as JSON, NDJSON, CSV, GPX, GeoJSON or an export, plain or gzipped")
  @ApiResponse(
      responseCode = "202",
      description = "Every reading is durable",
      content = @Content(schema = @Schema(implementation = UploadRoute.UploadReceipt.class)))
  @PostMapping("/v1/sources/{name}/readings")
  CompletableFuture<ResponseEntity<Object>> sendReadings(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    return receiver.receive(UploadRoute.READINGS, name, caller, request);
  }

  @Operation(summary = "See how the first 100 readings of a body would be read. Stores nothing")
  @PostMapping({"/v1/sources/{name}/previews", "/internal/sources/{name}/previews"})
  UploadPreview previewReadings(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    var upload =
        HttpUpload.of(request.getQueryString(), request::getHeader, request.getInputStream());
    return uploads.preview(name, caller, upload);
  }
}
