package dev.tendril.platform.leases;

import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class WorkLeaseCoordinatorTest {
  private static final List<String> ONE = List.of("u");
  private static final List<String> TEN = IntStream.range(0, 10).mapToObj(i -> "u" + i).toList();

  private final DataSource database = TestServers.freshDatabase().dataSource();
  private final JdbcClient db = JdbcClient.create(database);
  private final TransactionTemplate transaction =
      new TransactionTemplate(new JdbcTransactionManager(database));

  @BeforeEach
  void migrate() throws IOException {
    db.sql(new ClassPathResource("db/platform/V0_3__leases.sql").getContentAsString(UTF_8))
        .update();
  }

  @Test
  void unitsSpreadAsInstancesComeAndGoAndNoneMovesNeedlessly() {
    WorkLeaseCoordinator a = join("a");
    Map<String, Lease> first = a.claim(TEN);
    assertThat(first).hasSize(10);

    WorkLeaseCoordinator b = join("b");
    WorkLeaseCoordinator c = join("c");
    Map<String, Lease> ofB = b.claim(TEN);
    Map<String, Lease> ofC = c.claim(TEN);
    assertThat(List.of(ofB.size(), ofC.size())).containsExactly(3, 3);
    assertThat(a.claim(TEN).values()).hasSize(4).isSubsetOf(first.values());

    a.leave();
    assertThat(b.claim(TEN)).hasSize(5).containsAllEntriesOf(ofB);
    assertThat(c.claim(TEN)).hasSize(5).containsAllEntriesOf(ofC);
    assertThat(a.claim(TEN)).isEmpty();
    assertThat(b.instances()).containsExactly("b", "c");
  }

  @Test
  void unitsSpreadByLoadAndStayTenSecondsAfterAMove() {
    WorkLeaseCoordinator a = join("a");
    Map<String, Double> loads = new HashMap<>(Map.of("x", 900.0, "y", 10.0, "z", 10.0));
    a.claim(loads);
    WorkLeaseCoordinator b = join("b");
    assertThat(b.claim(loads)).containsOnlyKeys("y", "z");

    loads.putAll(Map.of("x", 10.0, "y", 2_000.0, "z", 1_000.0));
    assertThat(a.claim(loads)).containsOnlyKeys("x");

    db.sql("UPDATE leases SET moved = moved - interval '10 seconds'").update();
    assertThat(a.claim(loads)).containsOnlyKeys("x", "y");
  }

  @Test
  void aPausedOwnerLosesItsUnitWhenItsLeaseExpiresAndCanWriteNoMore() {
    WorkLeaseCoordinator paused = join("a");
    Lease old = paused.claim(ONE).get("u");
    WorkLeaseCoordinator other = join("b");
    assertThat(other.claim(ONE)).isEmpty();
    paused.fence(old);

    new WorkLeaseCoordinator(db, "a", Duration.ofMillis(200)).renew();
    Lease taken = eventually().until(() -> other.claim(ONE).get("u"), lease -> lease != null);

    paused.renew();
    assertThatThrownBy(() -> paused.fence(old)).isInstanceOf(Lease.LostException.class);
    assertThat(paused.claim(ONE)).isEmpty();
    assertThat(taken.epoch()).isGreaterThan(old.epoch());
    other.fence(taken);
  }

  @Test
  void anOwnerInTheMiddleOfAWriteKeepsThatUnitAndHoldsUpNoOther() {
    WorkLeaseCoordinator writer = join("a");
    Lease writing = writer.claim(TEN).get("u0");
    WorkLeaseCoordinator other = join("b");
    writer.leave();

    transaction.executeWithoutResult(
        status -> {
          writer.fence(writing);
          assertThat(CompletableFuture.supplyAsync(() -> other.claim(TEN)))
              .succeedsWithin(Duration.ofSeconds(10))
              .satisfies(taken -> assertThat(taken).hasSize(9).doesNotContainKey("u0"));
          assertThat(
                  db.sql("SHOW idle_in_transaction_session_timeout").query(String.class).single())
              .isEqualTo("15s");
        });

    assertThat(other.claim(TEN)).hasSize(10);
  }

  @Test
  void instancesThatClaimAtOnceNeverShareALease() {
    List<WorkLeaseCoordinator> instances = Stream.of("a", "b", "c", "d").map(this::join).toList();

    List<Lease> held =
        instances.stream()
            .map(
                each ->
                    CompletableFuture.supplyAsync(
                        () -> each.claim(TEN), work -> new Thread(work).start()))
            .toList()
            .stream()
            .flatMap(claimed -> claimed.join().values().stream())
            .toList();

    assertThat(held).isNotEmpty().doesNotHaveDuplicates();
    instances.forEach(each -> each.claim(TEN));
    assertThat(instances.stream().flatMap(each -> each.claim(TEN).keySet().stream()))
        .containsExactlyInAnyOrderElementsOf(TEN);
  }

  @Test
  void aUnitThatIsMadeAgainGetsANewEpoch() {
    WorkLeaseCoordinator owner = join("a");
    Lease first = owner.claim(ONE).get("u");
    join("b").claim(List.of());
    assertThat(owner.claim(ONE)).as("after a claim with a stale list").containsValue(first);

    owner.claim(List.of());
    Lease second = owner.claim(ONE).get("u");
    owner.release(second);

    assertThat(List.of(first, second, owner.claim(ONE).get("u"))).doesNotHaveDuplicates();
    assertThatThrownBy(() -> owner.fence(second)).isInstanceOf(Lease.LostException.class);
  }

  private WorkLeaseCoordinator join(String instance) {
    WorkLeaseCoordinator leases = new WorkLeaseCoordinator(db, instance, Duration.ofHours(1));
    leases.renew();
    return leases;
  }
}
