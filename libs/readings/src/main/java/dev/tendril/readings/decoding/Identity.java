package dev.tendril.readings.decoding;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.tendril.model.Items;
import dev.tendril.model.Names;
import dev.tendril.model.Point;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The hash that, with subject and time, tells a resent reading from a new one. It is stored, so it
 * must never change: old readings would stop being duplicates of themselves.
 */
public final class Identity {
  private Identity() {}

  static long ofId(String source, String id) {
    return text(start(source).putChar('i'), id).hash().asLong();
  }

  /** The same in any order of items, any letter case of their names, and for 1 and 1.0. */
  public static long ofValues(String source, Items values) {
    Map<String, Object> folded = new TreeMap<>();
    values.map().forEach((name, value) -> folded.put(Names.fold(name), value));
    return members(start(source), folded).hash().asLong();
  }

  /** An id for a reading that only these of its values, as parsed JSON, tell from others. */
  public static String idOf(Map<String, Object> values) {
    return Long.toHexString(members(start(""), new TreeMap<>(values)).hash().asLong());
  }

  private static Hasher start(String source) {
    return text(Hashing.murmur3_128().newHasher(), source);
  }

  private static Hasher members(Hasher hash, Map<?, ?> sorted) {
    hash.putChar('{').putInt(sorted.size());
    sorted.forEach((name, value) -> value(text(hash, name.toString()), value));
    return hash;
  }

  private static void value(Hasher hash, @Nullable Object value) {
    if (value instanceof Number number) {
      number(hash, number);
    } else if (value instanceof String text) {
      text(hash.putChar('"'), text);
    } else if (value instanceof Boolean truth) {
      hash.putChar(truth ? 't' : 'f');
    } else if (value instanceof Point point) {
      number(hash.putChar('p'), point.lat());
      number(hash, point.lon());
    } else if (value instanceof List<?> list) {
      hash.putChar('[').putInt(list.size());
      list.forEach(element -> value(hash, element));
    } else if (value instanceof Map<?, ?> object) {
      members(hash, new TreeMap<Object, Object>(object));
    } else {
      hash.putChar('n');
    }
  }

  private static void number(Hasher hash, Number number) {
    double real = number.doubleValue();
    if (number instanceof Long || (real == Math.rint(real) && Math.abs(real) < 0x1p63)) {
      hash.putChar('l').putLong(number.longValue());
    } else {
      hash.putChar('d').putDouble(real);
    }
  }

  private static Hasher text(Hasher hash, String text) {
    return hash.putInt(text.length()).putUnencodedChars(text);
  }
}
