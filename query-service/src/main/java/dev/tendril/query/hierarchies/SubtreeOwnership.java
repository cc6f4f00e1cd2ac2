package dev.tendril.query.hierarchies;

import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.xpath.balancing.OwnerChoice;
import dev.tendril.xpath.balancing.SubtreeBalancer;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Records which instance owns each subtree of a hierarchy. Subtrees are read-only copies of stored
 * data, so two owners at once do no harm.
 */
@Component
final class SubtreeOwnership {
  /** Deletes the claims that say no more than the one above them, unless they moved lately. */
  private static final String MERGE_REDUNDANT =
      """
      DELETE FROM hierarchy_claims below
      WHERE chosen_by <> 'admin' AND heir IS NULL AND coalesce(moved < ?, true) AND (
        SELECT above.owner = below.owner AND above.heir IS NULL
          AND (below.chosen_by = 'load' OR above.chosen_by <> 'load' OR above.place = '{}')
        FROM hierarchy_claims above
        WHERE above.hierarchy = below.hierarchy AND above.place <> below.place
          AND above.place = below.place[1 : cardinality(above.place)]
        ORDER BY cardinality(above.place) DESC LIMIT 1)
      """;

  /** Held while owners are chosen, so that the balancer cannot overwrite an admin's choice. */
  static final String LOCK = "hierarchy-owners";

  private final JdbcClient db;
  private final LockedTransactions transactions;
  private final Clock clock;
  private final String self;

  SubtreeOwnership(
      JdbcClient db, QueryInstanceClient instances, LockedTransactions transactions, Clock clock) {
    this.transactions = transactions;
    this.clock = clock;
    this.db = db;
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
              var chosenBy = JdbcColumnConverter.constant(row, "chosen_by", OwnerChoice.class);
              Instant moved = JdbcColumnConverter.timeOrNull(row, "moved");
              claims.put(place, new SubtreeClaim(place, owner, heir, chosenBy, moved));
            });
    return claims.isEmpty() ? Optional.empty() : Optional.of(new SubtreeMap<>(claims));
  }

  void claimRoot(StoredHierarchy hierarchy) {
    String sql = "INSERT INTO hierarchy_claims VALUES (?, '{}', ?)";
    db.sql(sql).params(hierarchy.version(), self).update();
  }

  /** Starts an admin's move, which ends the splits for load within the subtree. */
  void assign(StoredHierarchy hierarchy, HierarchyPath place, String heir) {
    transactions.run(
        LOCK,
        () -> {
          startMove(hierarchy, place, heir, OwnerChoice.ADMIN);
          db.sql(
                  """
                  DELETE FROM hierarchy_claims
                  WHERE hierarchy = ? AND chosen_by = 'load' AND place[1 : ?] = ?::text[]
                  """)
              .params(hierarchy.version(), place.depth(), ids(place))
              .update();
        });
  }

  /** Starts moving a subtree to the instance {@code heir}. The old owner serves it meanwhile. */
  void startMove(
      StoredHierarchy hierarchy, HierarchyPath place, String heir, OwnerChoice chosenBy) {
    db.sql(
            """
            INSERT INTO hierarchy_claims (hierarchy, place, owner, heir, chosen_by, moved)
            SELECT version, ?, ?, ?, ?, ? FROM hierarchies WHERE version = ?
            ON CONFLICT (hierarchy, place) DO UPDATE
            SET heir = excluded.heir, chosen_by = excluded.chosen_by, moved = excluded.moved
            """)
        .params(ids(place), claims(hierarchy).at(place).owner(), heir, chosenBy.toString())
        .params(JdbcColumnConverter.timestamp(clock.instant()), hierarchy.version())
        .update();
  }

  /** Leaves with their owners the subtrees that were moving here. */
  void abandonMoves(StoredHierarchy hierarchy) {
    db.sql(
            """
            UPDATE hierarchy_claims SET heir = NULL,
              chosen_by = CASE WHEN chosen_by = 'admin' AND owner <> heir THEN 'default' ELSE chosen_by END
            WHERE hierarchy = ? AND heir = ?
            """)
        .params(hierarchy.version(), self)
        .update();
  }

  /** Lets the balancer move the top of a hierarchy again, and split it. */
  void unpinRoot(StoredHierarchy hierarchy) {
    db.sql(
            """
            UPDATE hierarchy_claims SET chosen_by = 'default', moved = NULL
            WHERE hierarchy = ? AND place = '{}' AND chosen_by = 'admin'
            """)
        .param(hierarchy.version())
        .update();
  }

  /** Records why this instance cannot hold its subtrees; null when it can again. */
  void setSuspended(StoredHierarchy hierarchy, @Nullable String reason) {
    String sql = "UPDATE hierarchy_claims SET suspended = ? WHERE hierarchy = ? AND owner = ?";
    db.sql(sql).param(reason).params(hierarchy.version(), self).update();
  }

  /** Why some part of the hierarchy cannot be queried, if that is so. */
  Optional<String> suspension(StoredHierarchy hierarchy) {
    String sql = "SELECT min(suspended) FROM hierarchy_claims WHERE hierarchy = ?";
    return db.sql(sql).param(hierarchy.version()).query(String.class).optional();
  }

  void mergeRedundantClaims() {
    Instant settled = clock.instant().minus(SubtreeBalancer.HOLD);
    db.sql(MERGE_REDUNDANT).param(JdbcColumnConverter.timestamp(settled)).update();
  }

  /** Makes this instance the owner. Call once it has loaded the subtree. */
  void completeMove(StoredHierarchy hierarchy, HierarchyPath place) {
    String sql =
        "UPDATE hierarchy_claims SET owner = heir, heir = NULL, suspended = NULL WHERE hierarchy = ? AND place = ?::text[] AND heir = ?";
    db.sql(sql).params(hierarchy.version(), ids(place), self).update();
  }

  void deleteClaim(StoredHierarchy hierarchy, HierarchyPath place) {
    String sql = "DELETE FROM hierarchy_claims WHERE hierarchy = ? AND place = ?::text[]";
    db.sql(sql).params(hierarchy.version(), ids(place)).update();
  }

  private static String[] ids(HierarchyPath place) {
    return place.ids().toArray(String[]::new);
  }
}
