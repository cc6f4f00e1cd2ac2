package dev.tendril.readings.decoding;

import dev.tendril.model.ItemLimits;
import java.io.IOException;

/** Reads a body line by line with a length limit, which {@code BufferedReader.readLine} lacks. */
public final class BoundedLineReader {
  /** Receives each non-blank line. */
  @FunctionalInterface
  public interface Listener {
    void line(long number, String text);

    /** Called when all available input is consumed and it ended with a complete line. */
    default void senderIdle() {}
  }

  private BoundedLineReader() {}

  public static void read(UploadBodyReader body, Listener listener) throws IOException {
    StringBuilder pending = new StringBuilder();
    char[] buffer = new char[8_192];
    char previous = 0;
    long line = 1;
    for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
      int start = 0;
      for (int i = 0; i < count; previous = buffer[i++]) {
        if (buffer[i] == '\n' || buffer[i] == '\r') {
          if (!(previous == '\r' && buffer[i] == '\n')) {
            emit(listener, line++, pending.append(buffer, start, i - start));
          }
          start = i + 1;
        }
      }
      check(line, pending.append(buffer, start, count - start));
      body.holding(pending.length());
      // A pause in the middle of a line is network delay, so it does not count as idle.
      if (pending.isEmpty() && !body.ready()) {
        listener.senderIdle();
      }
    }
    emit(listener, line, pending);
  }

  private static void emit(Listener listener, long line, StringBuilder pending) {
    check(line, pending);
    String text = pending.toString();
    pending.setLength(0);
    if (!text.isBlank()) {
      listener.line(line, text);
    }
  }

  private static void check(long line, StringBuilder text) {
    if (text.length() > ItemLimits.RECORD_CHARACTERS) {
      throw UploadBodyReader.tooLong(line, ItemLimits.RECORD_CHARACTERS);
    }
  }
}
