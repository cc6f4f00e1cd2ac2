package dev.tendril.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.Answer;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Makes calls during a fault, when a proper 503 or a broken connection is as good as success. */
final class Caller {
  final AtomicInteger refused = new AtomicInteger();
  final AtomicInteger unanswered = new AtomicInteger();

  /** Nothing if the call must be made again. */
  Optional<Answer> attempt(int success, Supplier<Answer> call) {
    Answer answer;
    try {
      answer = call.get();
    } catch (CompletionException e) {
      assertThat(e).hasCauseInstanceOf(IOException.class);
      unanswered.incrementAndGet();
      return Optional.empty();
    }
    if (answer.status() != 503) {
      return Optional.of(answer.expect(success));
    }
    assertThat(answer.problem(503)).isNotBlank();
    assertThat(answer.header("Retry-After")).as(answer::toString).matches("\\d+");
    refused.incrementAndGet();
    return Optional.empty();
  }
}
