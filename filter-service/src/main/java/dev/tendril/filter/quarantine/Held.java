package dev.tendril.filter.quarantine;

import dev.tendril.model.Json;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.ObjectReader;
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

  /**
   * What a replay starts from. The subject is the one that ingest-service settled on, which for a
   * device is its own, whatever the text claims.
   */
  ObjectNode replayable() {
    ObjectNode copy = Json.TEXT.createObjectNode();
    if (reading instanceof ObjectNode sent) {
      copy.setAll(sent);
    }
    return subject == null ? copy : copy.put("subject", subject);
  }

  /** Null unless the text is a JSON object. One with a member twice has no single meaning. */
  static @Nullable ObjectNode parse(String raw) {
    try {
      ObjectReader strict = Json.TEXT.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);
      return strict.readTree(raw) instanceof ObjectNode object ? object : null;
    } catch (JacksonException e) {
      return null;
    }
  }
}
