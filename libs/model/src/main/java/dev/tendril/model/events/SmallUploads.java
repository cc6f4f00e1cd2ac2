package dev.tendril.model.events;

import dev.tendril.model.Caller;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Uploads to one source that were at the gateway together, as one call to ingest-service. */
public record SmallUploads(String source, List<Call> calls) {
  public static final String PATH = "/internal/small-uploads";

  /** One request, whose key the gateway has checked. */
  @SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
  public record Call(Caller caller, @Nullable String contentType, byte[] body) {}

  /** One answer for each call, in order. */
  public record Answers(List<Answer> answers) {}

  /** Exactly one of the two is set. */
  public record Answer(@Nullable String receptionId, @Nullable Refusal refusal) {}

  /** What the call's problem document says. */
  public record Refusal(int status, String detail, Map<String, Object> fields) {}
}
