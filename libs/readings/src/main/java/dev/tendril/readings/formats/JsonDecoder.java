package dev.tendril.readings.formats;

import dev.tendril.model.Invalid;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Intake;
import java.io.IOException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;

/** One reading, or an array of any length. */
final class JsonDecoder {
  private JsonDecoder() {}

  static void decode(Body body, Intake intake) throws IOException {
    try (JsonParser in = JsonForm.PARSERS.createParser(ObjectReadContext.empty(), body)) {
      try {
        readAll(in, intake);
      } catch (JacksonIOException e) {
        throw e.getCause();
      } catch (JacksonException e) {
        throw malformed(in, JsonForm.cause(e));
      }
    }
  }

  private static void readAll(JsonParser in, Intake intake) {
    JsonToken first = in.nextToken();
    if (first == JsonToken.START_OBJECT) {
      readOne(in, intake);
    } else if (first == JsonToken.START_ARRAY) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        readOne(in, intake);
      }
    } else {
      throw new Invalid(
          "The body is %s. Send one reading as a JSON object, or several in an array."
              .formatted(first == null ? "empty" : "a bare value"));
    }
    if (in.nextToken() != null) {
      throw malformed(in, "more follows its end. For one reading a line, use application/x-ndjson");
    }
  }

  private static void readOne(JsonParser in, Intake intake) {
    long line = in.currentTokenLocation().getLineNr();
    JsonForm.offer(JsonForm.read(in, line), line, intake);
  }

  private static Invalid malformed(JsonParser in, String cause) {
    TokenStreamLocation at = in.currentLocation();
    return new Invalid(
        "The JSON is malformed at line %d, column %d: %s."
            .formatted(at.getLineNr(), at.getColumnNr(), cause),
        (long) at.getLineNr(),
        at.getColumnNr());
  }
}
