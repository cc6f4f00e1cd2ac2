package dev.tendril.readings.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ItemValueConverterTest {
  @ParameterizedTest
  @ValueSource(strings = {"0", "-0", "+007", "-999999999999999999"})
  void aWholeNumberOfUpTo18DigitsIsExact(String text) {
    assertThat(ItemValueConverter.number(text)).isEqualTo(Long.valueOf(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5.0", "5.", ".5", "-0.0", "+1.5", "1e3", "1E999", "1000000000000000000"})
  void anyOtherNumberIsADouble(String text) {
    assertThat(ItemValueConverter.number(text)).isEqualTo(Double.valueOf(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-", ".", "-.", "+-1", "1.2.3", "1.5d", "NaN", "0x1p3", " 1", "٣"})
  void otherTextIsNoNumber(String text) {
    assertThat(ItemValueConverter.number(text)).isNull();
  }

  @Test
  void decimalsAreRoundedAsJavaRoundsThem() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      String text = (random.nextLong() >> (i % 64)) + "." + (random.nextLong() >>> (1 + i % 63));
      assertThat(ItemValueConverter.number(text)).isEqualTo(Double.valueOf(text));
    }
  }
}
