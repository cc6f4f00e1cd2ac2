package dev.tendril.readings.decoding;

import dev.tendril.model.ItemValues;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Computes the hash that, with subject and time, detects duplicate readings of a source. Hashes are
 * stored, so the algorithm must never change: resent readings would no longer match. An instance is
 * for one thread.
 */
public final class ReadingIdentityHash {
  /** An item's name in lower case, as it is hashed, and its place in the reading. */
  @SuppressWarnings("ArrayRecordComponent") // equals() and hashCode() are never used.
  private record SortedName(byte[] hashed, int place) {}

  /** The bytes to hash. They are collected first, which is far quicker than hashing each part. */
  private ByteBuffer input = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

  private final int sourceLength;

  /** The last reading's item names. They are sorted again only if the next reading's differ. */
  private String[] names = {};

  private List<SortedName> sortedNames = List.of();

  private final BiConsumer<String, Object> collect = this::collect;
  private final List<Object> values = new ArrayList<>();
  private boolean sameNames;

  public ReadingIdentityHash(String source) {
    text(source);
    sourceLength = input.position();
  }

  /** Derives a reading's id from the parsed JSON values that distinguish it from other readings. */
  public static String idOf(Map<String, Object> values) {
    ReadingIdentityHash hash = new ReadingIdentityHash("");
    hash.value(values);
    return Long.toHexString(hash.finish());
  }

  long ofId(String id) {
    tag('i');
    text(id);
    return finish();
  }

  /** Hashes the values. Ignores item order, the case of names, and 1 versus 1.0. */
  public long ofValues(ItemValues items) {
    values.clear();
    sameNames = items.map().size() == names.length;
    items.map().forEach(collect);
    if (!sameNames) {
      sortNames(items);
    }
    tag('{').putInt(sortedNames.size());
    for (SortedName name : sortedNames) {
      withRoomFor(name.hashed().length).put(name.hashed());
      value(values.get(name.place()));
    }
    return finish();
  }

  private void collect(String name, Object value) {
    sameNames = sameNames && name.equals(names[values.size()]);
    values.add(value);
  }

  private void sortNames(ItemValues items) {
    names = items.map().keySet().toArray(String[]::new);
    Map<String, SortedName> sorted = new TreeMap<>();
    for (int place = 0; place < names.length; place++) {
      String folded = NameRules.fold(names[place]);
      text(folded);
      byte[] hashed = Arrays.copyOfRange(input.array(), sourceLength, input.position());
      input.position(sourceLength);
      sorted.put(folded, new SortedName(hashed, place));
    }
    sortedNames = List.copyOf(sorted.values());
  }

  private void value(@Nullable Object value) {
    if (value instanceof Number number) {
      number(number);
    } else if (value instanceof String text) {
      tag('"');
      text(text);
    } else if (value instanceof Boolean truth) {
      tag(truth ? 't' : 'f');
    } else if (value instanceof Point point) {
      tag('p');
      number(point.lat());
      number(point.lon());
    } else if (value instanceof List<?> list) {
      tag('[').putInt(list.size());
      list.forEach(this::value);
    } else if (value instanceof Map<?, ?> object) {
      tag('{').putInt(object.size());
      for (Map.Entry<Object, Object> member : new TreeMap<Object, Object>(object).entrySet()) {
        text(member.getKey().toString());
        value(member.getValue());
      }
    } else {
      tag('n');
    }
  }

  private void number(Number number) {
    double real = number.doubleValue();
    if (number instanceof Long || (real == Math.rint(real) && Math.abs(real) < 0x1p63)) {
      tag('l').putLong(number.longValue());
    } else {
      tag('d').putDouble(real);
    }
  }

  private void text(String text) {
    ByteBuffer out = withRoomFor(Integer.BYTES + Character.BYTES * text.length());
    out.putInt(text.length());
    for (int i = 0; i < text.length(); i++) {
      out.putChar(text.charAt(i));
    }
  }

  /** Writes the character that says what follows, and leaves room for one number. */
  private ByteBuffer tag(char kind) {
    return withRoomFor(Character.BYTES + Long.BYTES).putChar(kind);
  }

  private ByteBuffer withRoomFor(int bytes) {
    if (input.remaining() < bytes) {
      input =
          ByteBuffer.allocate(2 * input.capacity() + bytes).order(input.order()).put(input.flip());
    }
    return input;
  }

  private long finish() {
    long hash = MurmurHash3.hash128x64(input.array(), 0, input.position(), 0)[0];
    input.position(sourceLength);
    return hash;
  }
}
