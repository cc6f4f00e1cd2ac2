package dev.tendril.model.columns;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ItemArrayMapTest {
  @Test
  void putsAndRemovalsGiveWhatAnOrderedHashMapGives() {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, Object> map = new ItemArrayMap();
    Map<String, Object> expected = new LinkedHashMap<>();
    for (int step = 0; step < 2_000; step++) {
      String name = "item" + random.nextInt(20);
      Object value = random.nextInt(5) == 0 ? null : step;
      assertThat(map.containsKey(name)).isEqualTo(expected.containsKey(name));
      assertThat(map.get(name)).isEqualTo(expected.get(name));
      if (random.nextBoolean()) {
        assertThat(map.put(name, value)).isEqualTo(expected.put(name, value));
      } else {
        assertThat(map.remove(name)).isEqualTo(expected.remove(name));
      }
      assertThat(List.copyOf(map.entrySet())).isEqualTo(List.copyOf(expected.entrySet()));
    }
  }
}
