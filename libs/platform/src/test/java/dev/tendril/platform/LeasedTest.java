package dev.tendril.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LeasedTest {
  private final Map<String, String> stored = new ConcurrentHashMap<>(Map.of("key", "old"));
  private final AtomicBoolean down = new AtomicBoolean();
  private final Leased<String, String> leased =
      new Leased<>(
          key -> {
            if (down.get()) {
              throw new Outage("The database is down.");
            }
            return Optional.ofNullable(stored.get(key));
          });

  @Test
  void aWriteIsInForceOnceTheLeaseIsOutlasted() {
    assertThat(leased.get("key")).hasValue("old");

    stored.put("key", "new");
    Leased.outlast();
    assertThat(leased.get("key")).hasValue("new");

    stored.remove("key");
    Leased.outlast();
    assertThat(leased.get("key")).isEmpty();
  }

  @Test
  void absenceIsNotRemembered() {
    assertThat(leased.get("other")).isEmpty();
    stored.put("other", "made");
    assertThat(leased.get("other")).hasValue("made");
  }

  @Test
  void theLastCopyServesThroughAnOutageUnlessItIsForgotten() {
    assertThat(leased.get("key")).hasValue("old");
    down.set(true);
    Leased.outlast();

    assertThat(leased.get("key")).hasValue("old");
    leased.forget("key");
    assertThatThrownBy(() -> leased.get("key")).isInstanceOf(Outage.class);
  }
}
