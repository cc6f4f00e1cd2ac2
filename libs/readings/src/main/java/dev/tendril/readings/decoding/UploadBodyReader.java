package dev.tendril.readings.decoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingInputStream;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Streams an upload as text: gunzipped, strictly decoded, and without a byte-order mark. */
public final class UploadBodyReader extends Reader {
  /** The advice that ends each error message about an incomplete upload. */
  public static final String SEND_AGAIN = "Send it again, whole: what was stored is not doubled.";

  /** The most characters that {@link #start} returns. */
  public static final int START = 64 * 1_024;

  private static final int MAX_EXPANSION = 300;
  private static final long FREE_EXPANSION = 16 << 20;
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};
  private static final int BUFFER = 8_192;
  private static final int DECLARATION = 256;
  private static final Pattern XML_ENCODING =
      Pattern.compile("\\s*<\\?xml[^>]*\\sencoding\\s*=\\s*[\"'](?!(?i)utf-16)([^\"']*)");

  private final CountingInputStream sent;
  private final PushbackInputStream plain;
  private final UploadSizeMeter meter;
  private @Nullable Charset charset;
  private @Nullable Reader text;
  private CharBuffer peeked = CharBuffer.allocate(0);
  private long decoded;
  private long given;
  private boolean ended;
  private boolean truncated;
  private @Nullable LengthLimit limit;

  private record LengthLimit(long line, long start, int most) {}

  /** A byte-order mark overrides {@code charset}. The default is UTF-8. */
  public UploadBodyReader(InputStream bytes, @Nullable Charset charset, UploadSizeMeter meter)
      throws IOException {
    this.meter = meter;
    this.sent = new CountingInputStream(bytes);
    this.charset = charset;
    PushbackInputStream start = new PushbackInputStream(sent, GZIP.length);
    boolean zipped = Arrays.equals(ahead(start, GZIP.length), GZIP);
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(zipped ? new GunzipStream(start) : start)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    if (marked.hasBOM()) {
      this.charset = Charset.forName(marked.getBOMCharsetName());
    }
    plain = new PushbackInputStream(marked, DECLARATION);
    if (UnsupportedFormatErrors.isContainer(ahead(plain, UnsupportedFormatErrors.SIGNATURE))) {
      throw UnsupportedFormatErrors.container(ahead(plain, DECLARATION));
    }
  }

  /** Whether reading has hit a premature end of the gzip stream. */
  public boolean truncated() {
    return truncated;
  }

  public static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "'%s' is not a charset. Use a name such as UTF-8, UTF-16 or windows-1252."
              .formatted(NameRules.excerpt(name)));
    }
  }

  public static BadInputException tooLong(long line, int most) {
    String limit = String.format(Locale.ROOT, "%,d characters.", most);
    return new BadInputException(
        "The reading on line " + line + " is longer than " + limit, line, null);
  }

  /** Uses the XML declaration's encoding, unless a charset is already set. Call before reading. */
  public void useXmlEncoding() throws IOException {
    if (charset == null && text == null) {
      String start = new String(ahead(plain, DECLARATION), ISO_8859_1);
      Matcher declared = XML_ENCODING.matcher(start);
      if (declared.lookingAt()) {
        charset = charset(declared.group(1));
      }
    }
  }

  /** Returns the first characters without consuming them. Call before reading. */
  public String start() throws IOException {
    if (peeked.capacity() == 0) {
      // The array grows, since most bodies are one small reading.
      char[] start = new char[512];
      int length = 0;
      for (int count;
          length < START && (count = decode(start, length, start.length - length)) >= 0; ) {
        length += count;
        if (length == start.length && length < START) {
          start = Arrays.copyOf(start, 2 * length);
        }
      }
      peeked = CharBuffer.wrap(start, 0, length);
    }
    return peeked.toString();
  }

  /**
   * Makes reads throw after about {@code most} more characters, to protect parsers that would
   * buffer a value of any length. The limit is approximate, since parsers read ahead.
   */
  public void bound(long line, int most) {
    limit = new LengthLimit(line, given, most);
  }

  /** Charges the upload's memory for a record of this length that the caller is buffering. */
  void holding(int characters) {
    meter.holding(characters);
  }

  public void unbound() {
    limit = null;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (limit != null) {
      if (given - limit.start() > limit.most() + BUFFER) {
        throw tooLong(limit.line(), limit.most());
      }
      meter.holding(given - limit.start());
    }
    int count = Math.min(length, peeked.remaining());
    if (count > 0) {
      peeked.get(into, offset, count);
    } else {
      count = decode(into, offset, length);
    }
    if (count < 0 && truncated) {
      throw new EOFException();
    }
    given += Math.max(count, 0);
    ended = count < 0;
    return count;
  }

  /** Whether the last read reached the end of the body. */
  public boolean ended() {
    return ended;
  }

  @Override
  public boolean ready() throws IOException {
    return peeked.hasRemaining() || (text != null && text.ready());
  }

  @Override
  public void close() throws IOException {
    plain.close();
  }

  private int decode(char[] into, int offset, int length) throws IOException {
    Charset encoding = Objects.requireNonNullElse(charset, UTF_8);
    if (text == null) {
      text = new InputStreamReader(plain, encoding.newDecoder());
    }
    int count;
    try {
      count = text.read(into, offset, length);
    } catch (CharacterCodingException e) {
      throw new BadInputException(
          ("The body holds bytes that are not %s. Save it as UTF-8, or name its encoding, as in"
                  + " charset=windows-1252 or charset=UTF-16.")
              .formatted(encoding));
    }
    meter.accept(Math.max(count, 0));
    decoded += Math.max(count, 0);
    if (decoded > FREE_EXPANSION && decoded / MAX_EXPANSION > sent.getCount()) {
      throw new BadInputException(
          "The gzipped body expands more than %d times. Send it unzipped."
              .formatted(MAX_EXPANSION));
    }
    return count;
  }

  private static byte[] ahead(PushbackInputStream bytes, int count) throws IOException {
    byte[] ahead = bytes.readNBytes(count);
    bytes.unread(ahead);
    return ahead;
  }

  /**
   * Ends normally if the gzip is cut short: an exception would lose text that is still buffered.
   */
  private final class GunzipStream extends GZIPInputStream {
    GunzipStream(InputStream zipped) throws IOException {
      super(new AlwaysAvailableStream(zipped), BUFFER);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        return truncated ? -1 : super.read(into, offset, length);
      } catch (EOFException e) {
        truncated = true;
        return -1;
      }
    }
  }

  /**
   * Always reports bytes as available. Java 17's GZIPInputStream otherwise skips the next member of
   * a concatenated gzip file, so a network pause would silently end the body early.
   */
  private static final class AlwaysAvailableStream extends FilterInputStream {
    AlwaysAvailableStream(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
