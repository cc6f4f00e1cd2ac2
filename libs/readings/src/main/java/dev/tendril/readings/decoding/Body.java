package dev.tendril.readings.decoding;

import com.google.common.io.CountingInputStream;
import dev.tendril.model.Invalid;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;

/** An upload as streamed text: unzipped, decoded strictly, and without a byte-order mark. */
public final class Body extends Reader {
  /** The most characters in one reading, which in NDJSON and CSV is one line. */
  public static final int LONGEST_READING = 1_000_000;

  private static final int MOST_EXPANSION = 300;
  private static final long FREE_EXPANSION = 16 << 20;
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};
  private static final int BUFFER = 8_192;

  private final CountingInputStream sent;
  private final Charset charset;
  private final Reader text;
  private final IntConsumer meter;
  private long characters;
  private boolean started;

  /** The meter is told how many characters each read gives. */
  public Body(InputStream bytes, Charset charset, IntConsumer meter) throws IOException {
    this.meter = meter;
    this.sent = new CountingInputStream(bytes);
    this.charset = charset;
    PushbackInputStream start = new PushbackInputStream(sent, GZIP.length);
    byte[] magic = start.readNBytes(GZIP.length);
    start.unread(magic);
    InputStream plain =
        Arrays.equals(magic, GZIP) ? new GZIPInputStream(new AllMembers(start), BUFFER) : start;
    this.text = new InputStreamReader(plain, charset.newDecoder());
  }

  public static Invalid tooLong(long line) {
    return new Invalid(
        "The reading on line %d is longer than 1,000,000 characters.".formatted(line), line, null);
  }

  /** The body, for a decoder that looks ahead. */
  public BufferedReader buffered() {
    return new BufferedReader(this, BUFFER);
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count;
    try {
      count = text.read(into, offset, length);
    } catch (CharacterCodingException e) {
      throw new Invalid(
          ("The body holds bytes that are not %s. Save it as UTF-8, or name its encoding, as in"
                  + " charset=windows-1252 or charset=UTF-16.")
              .formatted(charset));
    }
    if (!started && count > 0) {
      started = true;
      if (into[offset] == '\uFEFF') {
        System.arraycopy(into, offset + 1, into, offset, count - 1);
        return count == 1 ? read(into, offset, length) : count - 1;
      }
    }
    meter.accept(Math.max(count, 0));
    characters += Math.max(count, 0);
    if (characters > FREE_EXPANSION && characters / MOST_EXPANSION > sent.getCount()) {
      throw new Invalid(
          "The gzipped body expands more than %d times. Send it unzipped."
              .formatted(MOST_EXPANSION));
    }
    return count;
  }

  @Override
  public boolean ready() throws IOException {
    return text.ready();
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  /**
   * Java 17 looks for the next member of a joined gzip file only if bytes are available, so a pause
   * in the network would end the body early, without an error.
   */
  private static final class AllMembers extends FilterInputStream {
    AllMembers(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
