package dev.tendril.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest {
  /** A database that is closed for maintenance, renamed, or has another password. */
  @ParameterizedTest
  @ValueSource(strings = {"55000", "3D000", "28P01"})
  void gettingNoConnectionIsAnOutageWhateverTheReason(String state) {
    SQLException noConnection = new SQLTransientConnectionException("timed out", state);
    assertThat(Outage.caused(new IllegalStateException(noConnection))).isTrue();
    assertThat(Outage.caused(new SQLException("a statement failed", state))).isFalse();
  }
}
