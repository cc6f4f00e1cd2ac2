package dev.tendril.readings.decoding;

import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.ValueKind;
import dev.tendril.model.columns.ItemArrayMap;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts and checks the items of one upload's readings. Most readings have the same item names as
 * the one before, so names are checked and looked up only when they change.
 */
final class ReadingItemsConverter {
  private final ItemNameCountLimiter itemNames;
  private final UploadTimeParser times;

  /** The item names of the last accepted reading, in order, and their declared kinds. */
  private String[] lastNames = {};

  private @Nullable ValueKind[] lastKinds = {};

  ReadingItemsConverter(ItemNameCountLimiter itemNames, UploadTimeParser times) {
    this.itemNames = itemNames;
    this.times = times;
  }

  /** Returns the parsed JSON as items that can be stored, without its nulls, or else throws. */
  ItemValues convert(Map<String, Object> json) {
    Object[] pairs = new Object[2 * json.size()];
    int count = 0;
    boolean sameNames = true;
    for (Map.Entry<String, Object> item : json.entrySet()) {
      String name = item.getKey();
      if (item.getValue() != null) {
        sameNames = sameNames && count < lastNames.length && name.equals(lastNames[count]);
        ValueKind declared = sameNames ? lastKinds[count] : itemNames.declared(name);
        pairs[2 * count] = name;
        pairs[2 * count + 1] = ItemValueConverter.convert(name, item.getValue(), declared, times);
        count++;
      }
    }
    Map<String, Object> items =
        ItemArrayMap.of(count == json.size() ? pairs : Arrays.copyOf(pairs, 2 * count));
    if (sameNames) {
      ItemLimits.check(items);
      items.forEach(ItemValues::checkValue);
      return new ItemValues(items);
    }
    ItemValues checked = new ItemValues(items).checked();
    itemNames.admit(items.keySet());
    lastNames = items.keySet().toArray(String[]::new);
    lastKinds = new ValueKind[count];
    Arrays.setAll(lastKinds, i -> itemNames.declared(lastNames[i]));
    return checked;
  }
}
