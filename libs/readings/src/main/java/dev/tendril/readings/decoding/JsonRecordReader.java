package dev.tendril.readings.decoding;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/**
 * Streams the records of a JSON body of any length, one at a time. The body is a record, an array
 * of records, or a wrapper object that holds such arrays.
 */
public final class JsonRecordReader {
  /**
   * Describes where a format keeps its records.
   *
   * @param lists the wrapper's fields that hold arrays of records
   * @param unread fields to skip, at any depth
   * @param sequence whether several top-level values may follow each other, as in NDJSON
   */
  public record Layout(Set<String> lists, Set<String> unread, boolean sequence) {
    public static Layout listsIn(String... lists) {
      return new Layout(Set.of(lists), Set.of(), true);
    }
  }

  /** Receives the records in order. */
  @FunctionalInterface
  public interface Listener {
    void record(long line, @Nullable Object json);

    /** Receives each field of a top-level object, as soon as it is parsed. */
    default void member(long line, String name, @Nullable Object json) {}

    /** Receives a wrapper object's other fields, after its records. */
    default void wrapper(long line, Object json) {}
  }

  private final UploadBodyReader body;
  private final JsonParser in;
  private final Layout layout;
  private final Listener listener;

  private JsonRecordReader(UploadBodyReader body, JsonParser in, Layout layout, Listener listener) {
    this.body = body;
    this.in = in;
    this.layout = layout;
    this.listener = listener;
  }

  public static void read(UploadBodyReader body, Layout layout, Listener listener)
      throws IOException {
    try (JsonParser in = JsonValueParser.parser(body)) {
      try {
        new JsonRecordReader(body, in, layout, listener).readAll();
      } catch (JacksonIOException e) {
        throw e.getCause();
      } catch (UnexpectedEndOfInputException e) {
        throw cutShort(in);
      } catch (JacksonException e) {
        String cause = JsonValueParser.cause(e);
        // Jackson throws a general exception if input ends between fields or inside a number.
        throw body.ended() && !in.streamReadContext().inRoot()
            ? cutShort(in)
            : malformed(in, cause);
      }
    }
  }

  private void readAll() {
    JsonToken first = in.nextToken();
    if (first == null || !first.isStructStart()) {
      throw new BadInputException(
          "The body is %s. Send one reading as a JSON object, or several in an array."
              .formatted(first == null ? "empty" : "a bare value"));
    }
    for (JsonToken token = first; token != null; ) {
      if (token == JsonToken.START_ARRAY) {
        readList();
      } else if (token == JsonToken.START_OBJECT) {
        readObject();
      } else {
        throw malformed(in, "more follows its end");
      }
      token = in.nextToken();
      if (token != null && !layout.sequence()) {
        throw malformed(
            in, "more follows its end. For one reading a line, use application/x-ndjson");
      }
    }
  }

  private void readList() {
    while (in.nextToken() != JsonToken.END_ARRAY) {
      TokenStreamLocation start = in.currentTokenLocation();
      long line = start.getLineNr();
      body.bound(line, ItemLimits.RECORD_CHARACTERS);
      Object json = JsonValueParser.read(in, line, layout.unread(), 1);
      body.unbound();
      if (offset() - start.getCharOffset() > ItemLimits.RECORD_CHARACTERS) {
        throw UploadBodyReader.tooLong(line, ItemLimits.RECORD_CHARACTERS);
      }
      listener.record(line, json);
    }
  }

  /** Reads a top-level object: a wrapper if it has one of the record arrays, or else a record. */
  private void readObject() {
    long line = in.currentTokenLocation().getLineNr();
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    boolean wrapper = false;
    long room = ItemLimits.RECORD_CHARACTERS;
    for (String name = in.nextName(); name != null; name = in.nextName()) {
      if (in.nextToken() == JsonToken.START_ARRAY && layout.lists().contains(name)) {
        wrapper = true;
        readList();
      } else if (layout.unread().contains(name)) {
        in.skipChildren();
      } else {
        long start = in.currentTokenLocation().getCharOffset();
        body.bound(line, ItemLimits.RECORD_CHARACTERS);
        JsonValueParser.put(in, members, name, JsonValueParser.read(in, line, layout.unread(), 2));
        body.unbound();
        listener.member(line, name, members.get(name));
        room -= name.length() + 4 + offset() - start;
        if (room < 0) {
          throw UploadBodyReader.tooLong(line, ItemLimits.RECORD_CHARACTERS);
        }
      }
    }
    if (wrapper) {
      listener.wrapper(line, members);
    } else {
      listener.record(line, members);
    }
  }

  private long offset() {
    return in.currentLocation().getCharOffset();
  }

  private static BadInputException cutShort(JsonParser in) {
    TokenStreamLocation at = in.currentLocation();
    String message =
        "The JSON is cut short at line %d, column %d. %s"
            .formatted(at.getLineNr(), at.getColumnNr(), UploadBodyReader.SEND_AGAIN);
    return new TruncatedBodyException(message, (long) at.getLineNr(), at.getColumnNr());
  }

  private static BadInputException malformed(JsonParser in, String cause) {
    TokenStreamLocation at = in.currentLocation();
    String where = "line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
    String message = "The JSON is malformed at %s: %s.".formatted(where, cause);
    return new BadInputException(message, (long) at.getLineNr(), at.getColumnNr());
  }
}
