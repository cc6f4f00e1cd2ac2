package dev.tendril.model.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** A growing buffer of numbers, in which small ones take few bytes. See {@link VarintReader}. */
final class VarintWriter {
  /** Stands in the place of a scaled number, and says that a double's eight bytes follow. */
  static final int UNSCALED = Integer.MIN_VALUE;

  private ByteBuffer buffer;

  VarintWriter(int capacity) {
    buffer = ByteBuffer.allocate(capacity);
  }

  /** Writes seven bits a byte, the lowest first. A set high bit says that more follow. */
  void unsigned(long value) {
    ByteBuffer out = withRoomFor(10);
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  /** Moves the sign to the lowest bit, so that small negative numbers are short too. */
  void signed(long value) {
    unsigned((value << 1) ^ (value >> 63));
  }

  void fixed(long value) {
    withRoomFor(Long.BYTES).putLong(value);
  }

  /** Writes the value times the scale in four bytes, if dividing gives back the very same value. */
  void decimal(double value, double scale) {
    int scaled = (int) Math.rint(value * scale);
    if (scaled != UNSCALED && Double.compare(scaled / scale, value) == 0) {
      withRoomFor(Integer.BYTES).putInt(scaled);
    } else {
      withRoomFor(Integer.BYTES + Double.BYTES).putInt(UNSCALED).putDouble(value);
    }
  }

  void text(String text) {
    bytes(text.getBytes(UTF_8));
  }

  void bytes(byte[] bytes) {
    unsigned(bytes.length);
    withRoomFor(bytes.length).put(bytes);
  }

  int size() {
    return buffer.position();
  }

  void append(VarintWriter other) {
    withRoomFor(other.size()).put(other.buffer.slice(0, other.size()));
  }

  /** A copy of these bytes, and then the other's. */
  byte[] followedBy(VarintWriter other) {
    byte[] joined = new byte[size() + other.size()];
    buffer.get(0, joined, 0, size());
    other.buffer.get(0, joined, size(), other.size());
    return joined;
  }

  private ByteBuffer withRoomFor(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
    }
    return buffer;
  }
}
