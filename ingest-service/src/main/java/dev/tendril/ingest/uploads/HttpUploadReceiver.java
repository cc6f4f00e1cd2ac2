package dev.tendril.ingest.uploads;

import dev.tendril.ingest.uploads.UploadService.Upload;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.model.events.UploadRoute;
import dev.tendril.readings.formats.HttpUpload;
import dev.tendril.readings.formats.TrackingAppRequest;
import dev.tendril.readings.formats.UploadPayload;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;

/** Reads an HTTP upload in one way, whether the gateway has streamed it or batched it. */
@Component
final class HttpUploadReceiver {
  private final UploadService uploads;

  HttpUploadReceiver(UploadService uploads) {
    this.uploads = uploads;
  }

  CompletableFuture<ResponseEntity<Object>> receive(
      UploadRoute route, String source, ApiCaller caller, HttpServletRequest request)
      throws IOException {
    // Avoid getParameter: with curl's default content type it would consume the body as a form.
    UploadPayload payload =
        payload(route, request.getQueryString(), request::getHeader, request.getInputStream());
    return uploads.receive(source, caller, payload).thenApply(id -> response(route, id));
  }

  /** Returns the reception id of each upload, in order. */
  List<CompletableFuture<String>> receive(UploadBatchRequest batch) {
    return uploads.receiveAll(
        batch.source(), batch.calls().stream().map(HttpUploadReceiver::upload).toList());
  }

  private static Upload upload(Call call) {
    InputStream body = new ByteArrayInputStream(call.body());
    return new Upload(
        call.caller(), () -> payload(call.route(), call.query(), call.headers()::get, body));
  }

  /** A header that is read here must be listed in {@link UploadBatchRequest#HEADERS}. */
  private static UploadPayload payload(
      UploadRoute route,
      @Nullable String query,
      Function<String, @Nullable String> headers,
      InputStream body) {
    return switch (route) {
      case READINGS -> HttpUpload.of(query, headers, body);
      case OWNTRACKS -> TrackingAppRequest.ownTracks(query, headers.apply("X-Limit-U"), body);
      case OSMAND -> TrackingAppRequest.osmAnd(query, body);
      case OVERLAND -> TrackingAppRequest.overland(query, body);
    };
  }

  private static ResponseEntity<Object> response(UploadRoute route, String reception) {
    var response =
        ResponseEntity.status(route.status()).location(URI.create("/v1/receptions/" + reception));
    Object receipt = route.receipt(reception);
    // Ignore the Accept header: the readings are already queued, so a 406 would mislead.
    return receipt == null
        ? response.build()
        : response.contentType(MediaType.APPLICATION_JSON).body(receipt);
  }
}
