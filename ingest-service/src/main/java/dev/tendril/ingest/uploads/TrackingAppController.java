package dev.tendril.ingest.uploads;

import static io.swagger.v3.oas.annotations.enums.ParameterIn.QUERY;

import dev.tendril.ingest.sources.SourceCache;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.events.UploadRoute;
import dev.tendril.platform.requests.ParsesOwnQueryString;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.readings.decoding.SourceWritePolicy;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Accepts positions from third-party tracking apps, and answers each in the form it expects. */
@RestController
@ParsesOwnQueryString
@Tag(name = "Tracking apps")
@AllowRoles({KeyRole.DEVICE, KeyRole.AGENT})
final class TrackingAppController {
  private static final String OWNTRACKS =
      """
      {"_type": "location", "lat": 60.17, "lon": 24.94, "tst": 1777622400, "batt": 80}""";
  private static final String FORM = "id=alice&lat=60.17&lon=24.94&timestamp=1777622400&speed=3";
  private static final String OVERLAND =
      """
      {"locations": [{"geometry": {"type": "Point", "coordinates": [24.94, 60.17]},
                      "properties": {"timestamp": "2026-05-01T08:00:00Z"}}]}""";

  record OverlandEndpoint(String name) {}

  private final HttpUploadReceiver receiver;
  private final SourceCache cache;

  TrackingAppController(HttpUploadReceiver receiver, SourceCache cache) {
    this.receiver = receiver;
    this.cache = cache;
  }

  @Operation(summary = "Take a message from OwnTracks in HTTP mode")
  @RequestBody(
      content =
          @Content(
              schema = @Schema(implementation = Map.class),
              examples = @ExampleObject(OWNTRACKS)))
  @ApiResponse(
      responseCode = "200",
      description = "OK",
      content = @Content(array = @ArraySchema(schema = @Schema(implementation = Map.class))))
  @PostMapping("/v1/sources/{name}/owntracks")
  CompletableFuture<ResponseEntity<Object>> takeOwnTracks(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    return receiver.receive(UploadRoute.OWNTRACKS, name, caller, request);
  }

  @Operation(summary = "Take a position in the URL, from OsmAnd or GPSLogger")
  @Parameter(in = QUERY, name = "lat", example = "60.17", schema = @Schema(type = "number"))
  @Parameter(in = QUERY, name = "lon", example = "24.94", schema = @Schema(type = "number"))
  @Parameter(
      in = QUERY,
      name = "timestamp",
      description = "Now, if absent",
      schema = @Schema(type = "string"))
  @Parameter(in = QUERY, name = "speed", schema = @Schema(type = "number"))
  @Parameter(
      in = QUERY,
      name = "speedUnit",
      description = "knots, mps, kmh or mph",
      schema = @Schema(type = "string"))
  @ApiResponse(responseCode = "200", description = "OK", content = @Content)
  @GetMapping("/v1/sources/{name}/osmand")
  CompletableFuture<ResponseEntity<Object>> takeOsmAnd(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    return receiver.receive(UploadRoute.OSMAND, name, caller, request);
  }

  @Operation(summary = "Take a position from Traccar Client: in the URL, as a form or as JSON")
  @RequestBody(
      content =
          @Content(
              mediaType = MediaType.APPLICATION_FORM_URLENCODED_VALUE,
              schema = @Schema(type = "string"),
              examples = @ExampleObject(FORM)))
  @ApiResponse(responseCode = "200", description = "OK", content = @Content)
  @PostMapping("/v1/sources/{name}/osmand")
  CompletableFuture<ResponseEntity<Object>> takeTraccar(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    return takeOsmAnd(name, caller, request);
  }

  @Operation(summary = "Take a batch from Overland")
  @RequestBody(
      content =
          @Content(
              schema = @Schema(implementation = Map.class),
              examples = @ExampleObject(OVERLAND)))
  @ApiResponse(
      responseCode = "200",
      description = "OK",
      content = @Content(schema = @Schema(implementation = UploadRoute.OverlandResult.class)))
  @PostMapping("/v1/sources/{name}/overland")
  CompletableFuture<ResponseEntity<Object>> takeOverland(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    return receiver.receive(UploadRoute.OVERLAND, name, caller, request);
  }

  @Operation(summary = "Tell Overland the name of the source, which the app shows")
  @GetMapping("/v1/sources/{name}/overland")
  OverlandEndpoint describeOverland(@PathVariable String name, ApiCaller caller) {
    return new OverlandEndpoint(SourceWritePolicy.writable(name, caller, cache::source).name());
  }
}
