package dev.tendril.platform.memory;

import static dev.tendril.platform.memory.MemoryBudget.Use.STREAMS;
import static dev.tendril.platform.memory.MemoryBudget.Use.SUBSCRIPTIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(100 * MB);

  @Test
  void oneUseLeavesAQuarterForTheOthers() {
    var rules = budget.reserve(SUBSCRIPTIONS, 75 * MB);

    assertThat(rules.tryResize(75 * MB + 1)).isFalse();
    assertThat(budget.free(STREAMS)).isEqualTo(25 * MB);
  }

  @Test
  void aRefusalSaysWhyAndTakesNothing() {
    budget.reserve(SUBSCRIPTIONS, 60 * MB);
    budget.reserve(STREAMS, 30 * MB);

    assertThatThrownBy(() -> budget.reserve(STREAMS, 11 * MB))
        .hasMessageContaining("more streams: they hold 30 MB of the hub's budget of 100 MB");
    assertThat(budget.free(STREAMS)).isEqualTo(10 * MB);
  }

  @Test
  void itsDescriptionNamesWhatHoldsTheMemory() {
    budget.reserve(SUBSCRIPTIONS, 60 * MB);
    budget.reserve(STREAMS, 30 * MB);

    assertThat(budget.describe(SUBSCRIPTIONS))
        .isEqualTo(
            "The memory budget is 100 MB, of which subscriptions may take 75 MB. In use:"
                + " subscriptions 60 MB, hierarchies 0 MB, streams 30 MB, queries 0 MB.");
  }

  @Test
  void closingGivesBackOnce() {
    budget.reserve(STREAMS, MB);
    var stream = budget.reserve(STREAMS, 5 * MB);

    stream.close();
    stream.close();

    assertThat(budget.held(STREAMS)).isEqualTo(MB);
  }
}
