package dev.tendril.query.hierarchies;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.platform.memory.MemoryBudget.Reservation;
import dev.tendril.platform.memory.MemoryBudget.Use;
import dev.tendril.testkit.LifelogSchema;
import dev.tendril.xpath.balancing.SubtreeTally.PlaceAmount;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.HierarchyPath;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Four cities of 500 bays, about 100 kB each, under a budget that has room for two. */
class HierarchyShareCacheTest {
  private static final HikariDataSource database = new HikariDataSource();
  private static LifelogReader lifelog;

  private final MemoryBudget budget = new MemoryBudget(340_000);
  private final HierarchyShareCache held =
      new HierarchyShareCache(
          new StoredHierarchy("bays", "Bay", new HierarchyLevels(List.of("city", "bay"))),
          Map.of(),
          lifelog,
          null, // Nothing changes.
          budget.open(Use.HIERARCHIES),
          Clock.systemUTC());

  @BeforeAll
  static void store() throws IOException {
    database.setJdbcUrl(LifelogSchema.freshDatabase().url());
    database.setSchema("lifelog");
    database.setMaximumPoolSize(2);
    JdbcClient.create(database)
        .sql(
            """
            INSERT INTO types (name, fresh_micros) VALUES ('Bay', 60000000);
            INSERT INTO subjects (type, id, time, received, items, older)
            SELECT 'Bay', 'b' || n, now(), now(), jsonb_build_object('city', 'c' || n % 4, 'free', 'yes'), '{}'
            FROM generate_series(1, 2000) n
            """)
        .update();
    var cache = new SegmentCache(new SegmentStore(database), Path.of("target/bays"), 1 << 20);
    var transactions = new JdbcTransactionManager(database);
    lifelog = new LifelogReader(database, transactions, new ChangeSetCache(), cache);
  }

  @AfterAll
  static void disconnect() {
    database.close();
  }

  @Test
  void aTreeThatDoesNotFitIsMeasuredButNotKept() {
    assertThat(held.hold(SubtreeMap.whole(true))).startsWith("Hierarchy 'bays' is suspended");

    assertThat(subjects()).isZero();
    assertThat(budget.held(Use.HIERARCHIES)).isZero();
    assertThat(held.sizes().amounts())
        .filteredOn(each -> each.amount() > 100_000)
        .map(PlaceAmount::place)
        .hasSize(4);

    assertThat(held.hold(cities("c0", "c1"))).isNull();
    assertThat(subjects()).isEqualTo(1_000);
  }

  @Test
  void whatIsHeldStaysWhenMoreDoesNotFit() {
    held.hold(cities("c0"));

    assertThat(held.hold(cities("c0", "c1", "c2"))).contains("no memory");
    assertThat(held.at(0).share()).isEqualTo(cities("c0"));
    assertThat(subjects()).isEqualTo(500);
  }

  @Test
  void aFullInstanceCanExchangeASubtreeAndGivesItsMemoryBack() {
    held.hold(cities("c0", "c1"));

    assertThat(held.hold(cities("c1", "c2"))).isNull();
    assertThat(subjects()).isEqualTo(1_000);
    assertThat(budget.held(Use.HIERARCHIES)).isEqualTo(held.at(0).bytes()).isPositive();

    held.close();
    assertThat(budget.held(Use.HIERARCHIES)).isZero();
  }

  @Test
  void itResumesWhenOtherWorkFreesMemory() {
    try (Reservation other = budget.open(Use.SUBSCRIPTIONS)) {
      other.resize(250_000);
      assertThat(held.hold(cities("c0"))).isNotNull();
      assertThat(held.hold(cities("c0"))).isNotNull();
    }

    assertThat(held.hold(cities("c0"))).isNull();
    assertThat(subjects()).isEqualTo(500);
  }

  private int subjects() {
    return held.at(0).size();
  }

  private static SubtreeMap<Boolean> cities(String... ids) {
    Map<HierarchyPath, Boolean> share = new HashMap<>(Map.of(HierarchyPath.ROOT, false));
    List.of(ids).forEach(id -> share.put(HierarchyPath.of(id), true));
    return new SubtreeMap<>(share);
  }
}
