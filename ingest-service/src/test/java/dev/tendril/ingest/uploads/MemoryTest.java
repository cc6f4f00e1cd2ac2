package dev.tendril.ingest.uploads;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.platform.Outage;
import org.junit.jupiter.api.Test;

class MemoryTest {
  @Test
  void bulkLeavesRoomForSmallUploads() {
    Memory memory = new Memory(24 << 20);
    Memory.Share first = memory.share();
    first.accept(1_000_000);
    memory.share().accept(1_000_000);
    memory.share().accept(1_000_000);

    assertThatThrownBy(() -> memory.share().accept(100_000)).isInstanceOf(Outage.class);
    assertThatCode(() -> memory.share().accept(60_000)).doesNotThrowAnyException();

    first.close();
    assertThatCode(() -> memory.share().accept(100_000)).doesNotThrowAnyException();
  }
}
