package dev.tendril.history.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ValueKind;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainKindTest {
  @ParameterizedTest
  @CsvSource({"3, 2, NUMBER", "1, 1, NUMBER", "200, 2, NUMBER", "2, 1, TEXT", "201, 2, TEXT"})
  void numbersOutrankTextUnlessTheyAreStray(long texts, long numbers, ValueKind expected) {
    assertThat(TypeRowMapper.mainKind(Map.of(ValueKind.TEXT, texts, ValueKind.NUMBER, numbers)))
        .isEqualTo(expected);
  }
}
