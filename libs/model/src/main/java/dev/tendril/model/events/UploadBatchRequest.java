package dev.tendril.model.events;

import dev.tendril.model.ApiCaller;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Concurrent small uploads to one source, sent from gateway to ingest-service in one call. */
public record UploadBatchRequest(String source, List<Call> calls) {
  public static final String PATH = "/internal/small-uploads";

  /** The request headers that can affect how an upload is read. */
  public static final List<String> HEADERS =
      List.of("Content-Type", "Content-Length", "Content-Encoding", "X-Limit-U");

  /** One upload request, already authenticated by the gateway. The query is still URL-encoded. */
  @SuppressWarnings("ArrayRecordComponent") // The body is never compared.
  public record Call(
      ApiCaller caller,
      UploadRoute route,
      @Nullable String query,
      Map<String, String> headers,
      byte[] body) {}

  /** The response, with one answer for each upload, in order. */
  public record Answers(List<Answer> answers) {}

  /** The result of one upload: either an id to track it by, or a refusal, never both. */
  public record Answer(@Nullable String receptionId, @Nullable Refusal refusal) {}

  /** The HTTP error to return to the sender of one upload. */
  public record Refusal(int status, String detail, Map<String, Object> fields) {}
}
