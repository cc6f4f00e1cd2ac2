package dev.tendril.readings.decoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.api.Problem;
import org.junit.jupiter.api.Test;

class MemoryTest {
  @Test
  void bulkLeavesRoomForSmallUploads() {
    Memory memory = new Memory(24 << 20);
    Memory.Share first = memory.share();
    first.accept(1_000_000);
    memory.share().accept(1_000_000);
    memory.share().accept(1_000_000);

    assertThatThrownBy(() -> memory.share().accept(100_000))
        .isInstanceOfSatisfying(Problem.class, busy -> assertThat(busy.status()).isEqualTo(503));
    assertThatCode(() -> memory.share().accept(60_000)).doesNotThrowAnyException();

    first.close();
    assertThatCode(() -> memory.share().accept(100_000)).doesNotThrowAnyException();
  }
}
