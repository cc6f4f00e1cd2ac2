package dev.tendril.agent.camera;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Splits a stream into JPEG images by their start and end markers. Multipart headers are ignored,
 * since they differ between cameras and some cameras send none.
 */
final class JpegStreamSplitter {
  private static final int MARK = 0xff;
  private static final int START = 0xd8;
  private static final int END = 0xd9;

  private final InputStream in;
  private final byte[] chunk = new byte[32 << 10];
  private int at;
  private int filled;

  /** The bytes read since the last start or end marker. */
  private byte[] held = new byte[64 << 10];

  private int length;

  private JpegStreamSplitter(InputStream in) {
    this.in = in;
  }

  /** Passes each image to the consumer, truncated ones too, and returns their number. */
  static long split(InputStream in, Consumer<byte[]> pictures) throws IOException {
    return new JpegStreamSplitter(in).split(pictures);
  }

  private long split(Consumer<byte[]> pictures) throws IOException {
    long count = 0;
    boolean inside = false;
    for (int marker = marker(); marker >= 0; marker = marker()) {
      if (marker == START) {
        if (inside) {
          pictures.accept(Arrays.copyOf(held, length - 2));
        }
        inside = true;
        count++;
        held[0] = (byte) MARK;
        held[1] = (byte) START;
        length = 2;
      } else if (inside && marker == END) {
        pictures.accept(Arrays.copyOf(held, length));
        inside = false;
        length = 0;
      } else if (inside && marker >= 0xc0 && (marker < 0xd0 || marker > 0xd7)) {
        // Skip the segment by its length: an embedded thumbnail has start and end markers too.
        int left = (next() << 8 | next()) - 2;
        while (left > 0 && next() >= 0) {
          left--;
        }
      }
    }
    if (inside) {
      pictures.accept(Arrays.copyOf(held, length));
    }
    return count;
  }

  /** Reads the next JPEG marker: the byte after a run of 0xff. Returns -1 at the stream's end. */
  private int marker() throws IOException {
    int value = next();
    while (value >= 0 && value != MARK) {
      value = next();
    }
    while (value == MARK) {
      value = next();
    }
    return value;
  }

  private int next() throws IOException {
    if (at >= filled) {
      at = 0;
      filled = in.read(chunk);
      if (filled < 0) {
        return -1;
      }
    }
    if (length == held.length) {
      if (length >= CameraImageReader.mostBytes()) {
        throw CameraImageReader.tooLarge();
      }
      held = Arrays.copyOf(held, Math.min(2 * length, CameraImageReader.mostBytes()));
    }
    held[length++] = chunk[at];
    return chunk[at++] & 0xff;
  }
}
