package dev.tendril.query.hierarchies;

import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.leases.WorkLeaseCoordinator;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Records which instance owns each subtree of a hierarchy, and reassigns those of dead instances.
 * Subtrees are read-only copies of stored data, so two owners at once do no harm.
 */
@Component
final class SubtreeOwnership {
  /** Reassigns dead instances' claims. */
  private static final String TAKE_OVER =
      """
      WITH alive AS (SELECT unnest(:alive::text[]) UNION SELECT :self)
      UPDATE hierarchy_claims SET
        owner = CASE WHEN owner IN (TABLE alive) THEN owner
                     WHEN heir IN (TABLE alive) THEN heir ELSE :self END,
        pinned = pinned AND coalesce(heir, owner) IN (TABLE alive),
        heir = NULL
      WHERE owner NOT IN (TABLE alive) OR heir NOT IN (TABLE alive)
      """;

  /** Starts moving a subtree here from the busiest instance, if that one owns at least two more. */
  private static final String REBALANCE =
      """
      WITH loads AS (SELECT coalesce(heir, owner) AS owner, count(*) FROM hierarchy_claims GROUP BY 1)
      UPDATE hierarchy_claims SET heir = :self
      WHERE heir IS NULL AND NOT pinned AND (hierarchy, place) = (
        SELECT hierarchy, place FROM hierarchy_claims JOIN loads USING (owner)
        WHERE heir IS NULL AND NOT pinned
          AND count > 1 + coalesce((SELECT count FROM loads WHERE owner = :self), 0)
        ORDER BY count DESC, cardinality(place) DESC, hierarchy, place LIMIT 1)
      """;

  /** Runs of {@link #reassign} to wait after a broker outage, while other instances reconnect. */
  private static final int GRACE_ROUNDS = 10;

  /** A longer gap between rounds means a stall, which may have delayed others' heartbeats too. */
  private static final long PAUSE = Duration.ofSeconds(2).toNanos();

  private static final int ROUNDS_AFTER_A_PAUSE = 4;

  private final JdbcClient db;
  private final QueryInstanceClient instances;
  private final WorkLeaseCoordinator leases;
  private final String self;
  private long roundsHeard;
  private long lastRound = System.nanoTime();
  private int roundsToWait;

  SubtreeOwnership(JdbcClient db, QueryInstanceClient instances, WorkLeaseCoordinator leases) {
    this.leases = leases;
    this.db = db;
    this.instances = instances;
    self = instances.self();
  }

  /** Throws {@link OutageException} if the hierarchy has just been deleted or replaced. */
  SubtreeMap<SubtreeClaim> claims(StoredHierarchy hierarchy) {
    return find(hierarchy)
        .orElseThrow(() -> new OutageException("The hierarchy has just been changed."));
  }

  Optional<SubtreeMap<SubtreeClaim>> find(StoredHierarchy hierarchy) {
    Map<HierarchyPath, SubtreeClaim> claims = new HashMap<>();
    db.sql("SELECT * FROM hierarchy_claims WHERE hierarchy = ?")
        .param(hierarchy.version())
        .query(
            row -> {
              HierarchyPath place = new HierarchyPath(JdbcColumnConverter.texts(row, "place"));
              String owner = row.getString("owner");
              String heir = row.getString("heir");
              claims.put(place, new SubtreeClaim(place, owner, heir, row.getBoolean("pinned")));
            });
    return claims.isEmpty() ? Optional.empty() : Optional.of(new SubtreeMap<>(claims));
  }

  void claimRoot(StoredHierarchy hierarchy) {
    String sql = "INSERT INTO hierarchy_claims VALUES (?, '{}', ?)";
    db.sql(sql).params(hierarchy.version(), self).update();
  }

  /** Starts moving a subtree to the instance {@code heir}. The old owner serves it meanwhile. */
  void startMove(StoredHierarchy hierarchy, HierarchyPath place, String heir) {
    db.sql(
            """
            INSERT INTO hierarchy_claims SELECT version, ?, ?, ?, true FROM hierarchies WHERE version = ?
            ON CONFLICT (hierarchy, place) DO UPDATE SET heir = excluded.heir, pinned = true
            """)
        .params(ids(place), claims(hierarchy).at(place).owner(), heir, hierarchy.version())
        .update();
  }

  /** Makes this instance the owner. Call once it has loaded the subtree. */
  void completeMove(StoredHierarchy hierarchy, HierarchyPath place) {
    String sql =
        "UPDATE hierarchy_claims SET owner = heir, heir = NULL WHERE hierarchy = ? AND place = ?::text[] AND heir = ?";
    db.sql(sql).params(hierarchy.version(), ids(place), self).update();
  }

  void deleteClaim(StoredHierarchy hierarchy, HierarchyPath place) {
    String sql = "DELETE FROM hierarchy_claims WHERE hierarchy = ? AND place = ?::text[]";
    db.sql(sql).params(hierarchy.version(), ids(place)).update();
  }

  @Scheduled(fixedDelay = 750)
  void reassign() {
    List<String> heard = instances.ready();
    long rounds = heard.contains(self) ? roundsHeard + 1 : 0;
    // Reset first, so that a database failure below restarts the grace period.
    roundsHeard = 0;
    List<String> leasing = leases.instances();
    long now = System.nanoTime();
    roundsToWait = now - lastRound > PAUSE ? ROUNDS_AFTER_A_PAUSE : Math.max(0, roundsToWait - 1);
    lastRound = now;
    if (roundsToWait > 0) {
      roundsHeard = rounds;
      return;
    }
    // Heartbeats may lag after a broker outage, so a database lease also counts as being alive.
    Stream<String> alive =
        Stream.concat(heard.stream(), rounds > GRACE_ROUNDS ? Stream.empty() : leasing.stream());
    db.sql(TAKE_OVER).param("self", self).param("alive", alive.toArray(String[]::new)).update();
    roundsHeard = rounds;
    if (heard.size() > 1 && heard.contains(self)) {
      db.sql(REBALANCE).param("self", self).update();
    }
  }

  private static String[] ids(HierarchyPath place) {
    return place.ids().toArray(String[]::new);
  }
}
