package dev.tendril.model.columns;

import java.util.HashMap;
import java.util.Map;

/** Numbers distinct texts in the order of their first use, and encodes each of them once. */
final class TextDictionary {
  private final Map<String, Integer> indexes = new HashMap<>();
  private final VarintWriter encoded = new VarintWriter(32);

  int indexOf(String text) {
    Integer index = indexes.get(text);
    if (index == null) {
      index = indexes.size();
      indexes.put(text, index);
      encoded.text(text);
    }
    return index;
  }

  int size() {
    return indexes.size();
  }

  int encodedSize() {
    return encoded.size();
  }

  void writeTo(VarintWriter out) {
    out.unsigned(size());
    out.append(encoded);
  }
}
