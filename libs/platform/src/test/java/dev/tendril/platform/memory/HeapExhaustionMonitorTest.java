package dev.tendril.platform.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.platform.memory.HeapExhaustionMonitor.Sample;
import org.junit.jupiter.api.Test;

class HeapExhaustionMonitorTest {
  private final HeapExhaustionMonitor monitor = new HeapExhaustionMonitor();
  private Sample last = Sample.now();

  @Test
  void aFullHeapThatIsAlwaysBeingCollectedIsExhaustedUntilItRecovers() {
    assertThat(after(10, 9, 0.95)).isTrue();
    assertThat(after(1, 0, 0.95)).isTrue();
    assertThat(after(10, 1, 0.4)).isFalse();
  }

  @Test
  void neitherAFullHeapNorALongCollectionIsEnough() {
    assertThat(after(10, 2, 0.95)).isFalse();
    assertThat(after(10, 9, 0.3)).isFalse();
  }

  @Test
  void aFullOldGenerationIsExhaustedAtHalfTheTimeAndStaysSoThroughALull() {
    assertThat(after(10, 2, 0.9, 1)).isFalse();
    assertThat(after(10, 5, 0.9, 1)).isTrue();
    assertThat(after(10, 2, 0.9, 1)).isTrue();
    assertThat(after(10, 2, 0.9, 0.7)).isFalse();
  }

  @Test
  void aBusyHeapWithRoomInItsOldGenerationIsNotExhausted() {
    assertThat(after(10, 6, 0.9, 0.9)).isFalse();
  }

  private boolean after(int seconds, int collecting, double used) {
    return after(seconds, collecting, used, 0.5);
  }

  private boolean after(int seconds, int collecting, double used, double oldKept) {
    last =
        new Sample(
            last.at().plusSeconds(seconds),
            last.collecting().plusSeconds(collecting),
            used,
            oldKept);
    return monitor.exhaustedAt(last);
  }
}
