package dev.tendril.platform.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeapAllotmentTest {
  /** The heaps are those of -Xmx192m, 512m, 1g and 4g with the serial collector. */
  @ParameterizedTest
  @CsvSource({"186, 128, 64, 4", "478, 341, 209, 4", "956, 683, 478, 12", "3822, 2731, 1911, 32"})
  void theBudgetAndTheCachesShrinkWithTheOldGeneration(
      long heap, long old, long budget, long cacheOf32) {
    var allotment = new HeapAllotment(heap << 20, old << 20);

    assertThat(allotment.budgetBytes() >> 20).isEqualTo(budget);
    assertThat(allotment.cacheSize(32 << 20) >> 20).isEqualTo(cacheOf32);
  }
}
