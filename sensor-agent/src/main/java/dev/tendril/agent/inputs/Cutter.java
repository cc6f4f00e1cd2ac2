package dev.tendril.agent.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Json;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Cuts bytes into lines at any line end, and knows how far the whole lines reach. */
final class Cutter {
  /** Two cells with something in them, which a title above the header lacks. */
  private static final Pattern HEADER = Pattern.compile("[^,;\\t|\\s] *+[,;\\t|]++ *+[^,;\\t|\\s]");

  /**
   * How far it has come.
   *
   * @param afterReturn the last byte was a CR, so an LF next belongs to the same line end
   * @param header in ISO-8859-1, which keeps any bytes
   */
  record Place(long offset, long line, boolean afterReturn, @Nullable String header) {
    static final Place START = new Place(0, 0, false, null);
  }

  private final boolean csv;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private long offset;
  private long seen;
  private long line;
  private boolean afterReturn;
  private byte @Nullable [] header;

  Cutter(Input input, Place from) {
    csv = input.shape() == Input.Shape.CSV;
    offset = from.offset();
    seen = offset;
    line = from.line();
    afterReturn = from.afterReturn();
    header =
        input.header() != null
            ? input.header().strip().getBytes(UTF_8)
            : from.header() == null ? null : from.header().getBytes(ISO_8859_1);
  }

  /** The lines that these bytes complete, but for blank ones, titles and headers. */
  List<Message> add(byte[] bytes) {
    int count = bytes.length;
    List<Message> lines = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < count; i++) {
      if (bytes[i] == '\n' || bytes[i] == '\r') {
        boolean secondHalf = bytes[i] == '\n' && afterReturn && offset == seen + i;
        keep(bytes, start, i);
        start = i + 1;
        offset = seen + start;
        afterReturn = bytes[i] == '\r';
        if (!secondHalf) {
          end(lines);
          line++;
        }
      }
    }
    keep(bytes, start, count);
    seen += count;
    return lines;
  }

  /** Takes the last line as it is, though nothing has ended it. */
  List<Message> finish() {
    List<Message> lines = new ArrayList<>();
    afterReturn &= offset == seen;
    offset = seen;
    end(lines);
    return lines;
  }

  /** Whether the line under way is a whole JSON object. A row of CSV could always go on. */
  boolean pendingIsWhole() {
    try {
      return !csv && pending.size() > 0 && Json.TEXT.readTree(pending.toByteArray()).isObject();
    } catch (JacksonException partial) {
      return false;
    }
  }

  /** How many bytes it has been given, those of the line under way included. */
  long seen() {
    return seen;
  }

  Place place() {
    return new Place(
        offset, line, afterReturn, header == null ? null : new String(header, ISO_8859_1));
  }

  /** One byte past the limit is enough to have the line rejected. */
  private void keep(byte[] bytes, int from, int to) {
    pending.write(bytes, from, Math.min(to - from, Message.LONGEST + 1 - pending.size()));
  }

  private void end(List<Message> lines) {
    byte[] bytes = pending.toByteArray();
    pending.reset();
    String text = new String(bytes, UTF_8).replace("\uFEFF", "");
    if (text.isBlank() || (csv && text.matches("[,;|\\s\"]*+"))) {
      return;
    }
    if (csv && header == null) {
      header = HEADER.matcher(text).find() ? bytes : null;
    } else if (header == null
        || !text.strip().equals(new String(header, UTF_8).replace("\uFEFF", "").strip())) {
      lines.add(new Message(line + 1, bytes, header, null, null));
    }
  }
}
