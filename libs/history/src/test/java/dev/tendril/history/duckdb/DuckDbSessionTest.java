package dev.tendril.history.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.platform.OutageException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.duckdb.DuckDBColumnType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbSessionTest {
  private static final String ENDLESS = "range(1000000000000) t(i)";

  @TempDir static Path temp;
  private static Path folder;

  @BeforeAll
  static void createFolders() throws IOException {
    folder = Files.createDirectory(temp.resolve("ca'che"));
    Files.writeString(folder.resolve("inside.csv"), "a\n1\n");
    Files.writeString(temp.resolve("outside.csv"), "a\n1\n");
    Files.writeString(
        Files.createDirectory(temp.resolve("ca'che2")).resolve("beside.csv"), "a\n1\n");
  }

  @Test
  void readsFilesInItsFolderAndNoOthers() {
    for (DuckDbSession session : List.of(session(), DuckDb.internalSession(folder))) {
      try (session) {
        assertThat(countRows(session, folder + "/inside.csv")).isEqualTo(1);
        for (String path :
            List.of(
                temp + "/outside.csv",
                folder + "/../outside.csv",
                folder + "2/beside.csv",
                temp + "/*.csv")) {
          assertThatThrownBy(() -> countRows(session, path))
              .hasMessageContaining("Permission Error");
        }
        String target = session.bind(temp + "/written.csv");
        assertThatThrownBy(() -> session.queryLong("COPY (SELECT 1) TO " + target))
            .hasMessageContaining("Permission Error");
      }
    }
  }

  @Test
  void reachesNoHost() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        DuckDbSession session = session()) {
      String url = "http://127.0.0.1:" + server.getLocalPort();
      assertThatThrownBy(() -> countRows(session, url + "/a.csv"))
          .hasMessageContaining("Permission Error");
      assertThatThrownBy(() -> session.queryLong("INSTALL httpfs FROM '" + url + "'"))
          .hasMessageContaining("Permission Error");
      server.setSoTimeout(1);
      assertThatThrownBy(server::accept).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LOAD httpfs",
        "SET enable_external_access = true",
        "SET allowed_directories = ['/']",
        "SET autoload_known_extensions = true",
        "SET memory_limit = '10GB'",
        "RESET memory_limit",
        "SET lock_configuration = false"
      })
  void loadsNoExtensionAndChangesNoSetting(String sql) {
    try (DuckDbSession session = session()) {
      assertThatThrownBy(() -> session.query(sql, chunk -> {}))
          .isInstanceOf(DuckDbException.class)
          .hasMessageMatching("(?s).*(locked|disabled).*")
          .matches(failure -> !OutageException.isOutage(failure));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT max(hash(i)) FROM " + ENDLESS,
        "SELECT i FROM " + ENDLESS,
        // Many rows at once, and then none for a long time.
        "SELECT i FROM " + ENDLESS + " WHERE i < 1000000 OR hash(i) = 1"
      })
  void stopsAQueryAtItsTimeLimit(String sql) {
    try (DuckDbSession session =
        DuckDb.querySession(folder, new QueryDeadline(Duration.ofMillis(200)))) {
      assertThatThrownBy(() -> session.query(sql, chunk -> {}))
          .isInstanceOfSatisfying(
              QueryLimitException.class,
              e -> assertThat(e.limit()).isEqualTo(QueryLimitException.Limit.TIME));
    }
  }

  @Test
  void stopsAQueryAtTheMemoryLimitAndGoesOn() {
    try (DuckDbSession session = session()) {
      assertThatThrownBy(() -> session.queryLong("SELECT len(list(i)) FROM " + ENDLESS))
          .isInstanceOfSatisfying(
              QueryLimitException.class,
              e -> assertThat(e.limit()).isEqualTo(QueryLimitException.Limit.MEMORY));
      assertThat(session.queryLong("SELECT count(*) FROM range(5)")).isEqualTo(5);
    }
  }

  @Test
  void aQueryBesideAnotherHasMemoryOfItsOwnAndCanWaitForMore() {
    String large = "SELECT len(list(i)) FROM range(3000000) t(i)";
    try (DuckDbSession first = session();
        DuckDbSession second = session();
        DuckDbSession impatient = DuckDb.querySession(folder, new QueryDeadline(Duration.ZERO))) {
      assertThat(first.queryLong(large)).isEqualTo(3_000_000);
      assertThat(second.queryLong("SELECT len(list(i)) FROM range(1000) t(i)")).isEqualTo(1_000);
      impatient.requireAllMemory();
      for (DuckDbSession refused : List.of(second, impatient)) {
        assertThatThrownBy(() -> refused.queryLong(large))
            .isInstanceOfSatisfying(
                QueryLimitException.class,
                e -> assertThat(e.limit()).isEqualTo(QueryLimitException.Limit.MEMORY_IN_USE));
      }
    }
    try (DuckDbSession again = session()) {
      again.requireAllMemory();
      assertThat(again.queryLong(large)).isEqualTo(3_000_000);
    }
  }

  @Test
  void aQueryLeavesACoreFreeOnlyWhenAskedTo() {
    int cores = Runtime.getRuntime().availableProcessors();
    String threads = "SELECT current_setting('threads')::BIGINT";
    try (DuckDbSession session = session()) {
      session.leaveOneCoreFree();
      assertThat(session.queryLong(threads)).isPositive().isLessThan(Math.max(2, cores));
    }
    try (DuckDbSession session = session()) {
      assertThat(session.queryLong(threads)).isEqualTo(Math.min(4, cores));
    }
  }

  @Test
  void runsOrRefusesDeepExpressionsOnAnOrdinaryThread() throws Exception {
    try (DuckDbSession session = session()) {
      String sum = "SELECT i%s FROM range(1, 2) t(i)";
      var deep = new FutureTask<>(() -> session.queryLong(sum.formatted(" + i".repeat(980))));
      new Thread(null, deep, "deep", 900_000).start();
      assertThat(deep.get()).isEqualTo(981);
      assertThatThrownBy(() -> session.queryLong(sum.formatted(" + i".repeat(5_000))))
          .hasMessageContaining("depth");
    }
  }

  @Test
  void neverTakesAFailureAfterTheFirstRowsForTheEnd() {
    try (DuckDbSession session = session()) {
      AtomicLong rows = new AtomicLong();
      String sql = "SELECT if(i < 2000000, i, error('late')) FROM " + ENDLESS;
      assertThatThrownBy(() -> session.query(sql, chunk -> rows.addAndGet(chunk.rowCount())))
          .hasMessageContaining("late");
      assertThat(rows).hasPositiveValue();
    }
  }

  @Test
  void scansSuppliedRowsAgainAndPassesOnTheirFailure() {
    try (DuckDbSession session = session()) {
      List<Long> values = LongStream.range(0, 5_000).boxed().toList();
      String table = session.table(SuppliedRows.ofValues(values, DuckDBColumnType.BIGINT));
      session.bind("never used");
      String sql = "SELECT count(*) FROM %s a JOIN %s b ON a.value = b.value + %s";
      assertThat(session.queryLong(sql.formatted(table, table, session.bind(1_000L))))
          .isEqualTo(4_000);
      assertThat(session.queryLong("SELECT count(*) FROM " + table)).isEqualTo(5_000);

      OutageException outage = new OutageException("The database is down.");
      Iterable<Long> failing =
          () -> {
            throw outage;
          };
      var column = new SuppliedColumn<Long>("value", DuckDBColumnType.BIGINT, value -> value);
      String broken = session.table(new SuppliedRows<>(failing, 1, List.of(column), value -> 0));
      assertThatThrownBy(() -> session.queryLong("SELECT count(*) FROM " + broken))
          .isSameAs(outage);
    }
  }

  private static DuckDbSession session() {
    return DuckDb.querySession(folder, new QueryDeadline(Duration.ofMinutes(1)));
  }

  private static long countRows(DuckDbSession session, String path) {
    return session.queryLong("SELECT count(*) FROM read_csv(" + session.bind(path) + ")");
  }
}
