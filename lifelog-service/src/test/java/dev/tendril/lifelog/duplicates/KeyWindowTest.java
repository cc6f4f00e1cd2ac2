package dev.tendril.lifelog.duplicates;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyWindowTest {
  private static final int KEYS = 200_000;

  /** A shuffled file is quick to check only if all its keys fit in the cache. */
  @Test
  void tellsRegularKeysApartInAtMostFifteenBytesEach() {
    KeyWindow window = new KeyWindow(Long.MIN_VALUE, Long.MAX_VALUE, 0);
    LongStream.range(0, KEYS).forEach(i -> window.add(i / 100, 2 * (i % 100)));

    assertThat(
            LongStream.range(0, 2 * KEYS)
                .allMatch(i -> window.contains(i / 200, i % 200) == (i % 2 == 0)))
        .isTrue();
    assertThat(window.bytes()).isLessThan(15L * KEYS);
  }
}
