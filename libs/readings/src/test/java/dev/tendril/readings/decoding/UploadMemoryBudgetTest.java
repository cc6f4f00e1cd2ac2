package dev.tendril.readings.decoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.api.ApiException;
import org.junit.jupiter.api.Test;

class UploadMemoryBudgetTest {
  @Test
  void bulkLeavesRoomForSmallUploads() {
    UploadMemoryBudget memory = new UploadMemoryBudget(24 << 20);
    UploadMemoryBudget.Reservation first = memory.newReservation();
    first.accept(1_000_000);
    memory.newReservation().accept(1_000_000);
    memory.newReservation().accept(1_000_000);

    assertThatThrownBy(() -> memory.newReservation().accept(100_000))
        .isInstanceOfSatisfying(
            ApiException.class, busy -> assertThat(busy.status()).isEqualTo(503));
    assertThatCode(() -> memory.newReservation().accept(60_000)).doesNotThrowAnyException();

    first.close();
    assertThatCode(() -> memory.newReservation().accept(100_000)).doesNotThrowAnyException();
  }

  @Test
  void aRecordThatCanNeverFitIsNotWorthARetry() {
    UploadMemoryBudget.Reservation upload = new UploadMemoryBudget(24 << 20).newReservation();

    assertThatThrownBy(() -> upload.holding(2_000_000))
        .isInstanceOfSatisfying(
            ApiException.class, refusal -> assertThat(refusal.status()).isEqualTo(413));
  }
}
