package dev.tendril.results;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DownloadLimiterTest {
  private final DownloadLimiter limiter = new DownloadLimiter();

  @Test
  void oneCallerLeavesRoomForOthers() {
    IntStream.range(0, 4).forEach(n -> limiter.begin("slow"));
    assertThatThrownBy(() -> limiter.begin("slow")).hasMessageContaining("sent 4 files");

    IntStream.range(0, 12).forEach(n -> limiter.begin("other" + n));
    assertThatThrownBy(() -> limiter.begin("last")).hasMessageContaining("16 files");

    limiter.end("slow");
    limiter.begin("slow");
  }
}
