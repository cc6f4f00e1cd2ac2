package dev.tendril.model.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads what a {@link VarintWriter} wrote. */
final class VarintReader {
  private final ByteBuffer buffer;

  VarintReader(byte[] bytes, int position) {
    buffer = ByteBuffer.wrap(bytes).position(position);
  }

  long unsigned() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = buffer.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int index() {
    return Math.toIntExact(unsigned());
  }

  /** Reads a number of elements. It is checked, so that damage cannot ask for a huge array. */
  int count() {
    long count = unsigned();
    if (count < 0 || count > buffer.remaining()) {
      throw new IllegalArgumentException("A batch of readings is damaged or cut short.");
    }
    return (int) count;
  }

  long signed() {
    long folded = unsigned();
    return (folded >>> 1) ^ -(folded & 1);
  }

  long fixed() {
    return buffer.getLong();
  }

  double decimal(double scale) {
    int scaled = buffer.getInt();
    return scaled == VarintWriter.UNSCALED ? buffer.getDouble() : scaled / scale;
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  byte[] bytes() {
    byte[] bytes = new byte[count()];
    buffer.get(bytes);
    return bytes;
  }

  int position() {
    return buffer.position();
  }
}
