package dev.tendril.readings.formats;

import dev.tendril.model.Invalid;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Intake;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.StreamReadException;

/** One reading a line. A malformed line costs only itself, unless no line is a JSON object. */
final class NdjsonDecoder {
  /** How many lines may fail before the first object, in a body that is NDJSON all the same. */
  private static final int MOST_FALSE_STARTS = 20;

  /** Finds whose a malformed line is, so that a purge can find the line. */
  private static final Pattern SUBJECT = Pattern.compile("\"subject\" ?: ?\"([^\"]{1,200})\"");

  private final Intake intake;
  private long line;
  private boolean sawObject;
  private int falseStarts;
  private @Nullable Invalid firstFault;

  private NdjsonDecoder(Intake intake) {
    this.intake = intake;
  }

  static void decode(Body body, Intake intake) throws IOException {
    new NdjsonDecoder(intake).readLines(body);
  }

  /** {@code BufferedReader.readLine} would hold a line of any length. */
  private void readLines(Body body) throws IOException {
    StringBuilder pending = new StringBuilder();
    char[] buffer = new char[8_192];
    char previous = 0;
    for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
      int start = 0;
      for (int i = 0; i < count; previous = buffer[i++]) {
        if (buffer[i] == '\n' || buffer[i] == '\r') {
          if (!(previous == '\r' && buffer[i] == '\n')) {
            readLine(pending.append(buffer, start, i - start).toString());
            pending.setLength(0);
          }
          start = i + 1;
        }
      }
      if (pending.append(buffer, start, count - start).length() > Body.LONGEST_READING) {
        throw Body.tooLong(line + 1);
      }
      // A gap within a line is the network's, not the sender's.
      if (sawObject && pending.isEmpty() && !body.ready()) {
        intake.lull();
      }
    }
    readLine(pending.toString());
    if (!sawObject) {
      throw notNdjson();
    }
  }

  private void readLine(String text) {
    line++;
    if (text.isBlank()) {
      return;
    }
    Object json;
    try (JsonParser in = JsonForm.PARSERS.createParser(ObjectReadContext.empty(), text)) {
      in.nextToken();
      json = JsonForm.read(in, line);
      if (in.nextToken() != null) {
        throw new StreamReadException(in, "more follows the reading");
      }
    } catch (JacksonException e) {
      String message = "The JSON is malformed: %s.".formatted(JsonForm.cause(e));
      falseStart(message);
      Matcher subject = SUBJECT.matcher(text);
      intake.reject(line, message, subject.find() ? subject.group(1) : null, text);
      return;
    }
    sawObject |= json instanceof Map;
    falseStart("It is not a JSON object.");
    JsonForm.offer(json, line, intake);
  }

  private void falseStart(String cause) {
    if (sawObject) {
      return;
    }
    if (firstFault == null) {
      firstFault =
          new Invalid(
              ("Line %d is not a reading. %s NDJSON has one whole object a line; send an array or"
                      + " indented JSON as application/json.")
                  .formatted(line, cause),
              line,
              null);
    }
    if (++falseStarts > MOST_FALSE_STARTS) {
      throw notNdjson();
    }
  }

  private Invalid notNdjson() {
    return firstFault == null
        ? new Invalid("The body is empty. Send one reading a line.")
        : firstFault;
  }
}
