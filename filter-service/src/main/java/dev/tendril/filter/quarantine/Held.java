package dev.tendril.filter.quarantine;

import dev.tendril.model.Json;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** One reading in quarantine. */
@Schema(name = "QuarantinedReading")
record Held(
    long id,
    String receptionId,
    Instant received,
    @Schema(description = "In the upload; 0 if the algorithm rejected it") long line,
    String message,
    @Nullable String subject,
    @Schema(type = "object", description = "The reading, if it has the JSON form")
        @Nullable Object reading,
    @Schema(description = "What was sent, if it has not") @Nullable String text) {

  String key() {
    return String.valueOf(id);
  }

  /** Null unless the text is a JSON object. */
  static @Nullable ObjectNode parse(String raw) {
    try {
      return Json.TEXT.readTree(raw) instanceof ObjectNode object ? object : null;
    } catch (JacksonException e) {
      return null;
    }
  }
}
