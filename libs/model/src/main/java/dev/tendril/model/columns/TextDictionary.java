package dev.tendril.model.columns;

import java.util.HashMap;
import java.util.Map;

/** Numbers and encodes texts, in the order of their first use. */
final class TextDictionary {
  private final Map<String, Integer> indexes = new HashMap<>();
  private final VarintWriter encoded = new VarintWriter(32);
  private int size;

  /** Adds the text unless an earlier call did. */
  int indexOf(String text) {
    Integer index = indexes.get(text);
    if (index == null) {
      index = append(text);
      indexes.put(text, index);
    }
    return index;
  }

  /** Adds the text even if it is there already, and returns its index. */
  int append(String text) {
    encoded.text(text);
    return size++;
  }

  int size() {
    return size;
  }

  int encodedSize() {
    return encoded.size();
  }

  void writeTo(VarintWriter out) {
    out.unsigned(size());
    out.append(encoded);
  }
}
