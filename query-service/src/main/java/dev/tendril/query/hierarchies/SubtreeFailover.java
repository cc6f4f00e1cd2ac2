package dev.tendril.query.hierarchies;

import dev.tendril.platform.leases.WorkLeaseCoordinator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Takes over the hierarchies' subtrees whose owners have stopped or died. */
@Component
final class SubtreeFailover {
  /**
   * Reassigns dead instances' claims (records of ownership). An heir is where a subtree was moving
   * to.
   */
  private static final String TAKE_OVER =
      """
      WITH alive AS (SELECT unnest(:alive::text[]) UNION SELECT :self)
      UPDATE hierarchy_claims SET
        owner = CASE WHEN owner IN (TABLE alive) THEN owner
                     WHEN heir IN (TABLE alive) THEN heir ELSE :self END,
        chosen_by = CASE WHEN coalesce(heir, owner) IN (TABLE alive) THEN chosen_by
                         WHEN chosen_by = 'admin' OR place = '{}' THEN 'default' ELSE chosen_by END,
        heir = NULL, moved = NULL, suspended = NULL
      WHERE owner NOT IN (TABLE alive) OR heir NOT IN (TABLE alive)
      """;

  /** Gives dead instances' splits for load back to the parents' owners, who have a copy. */
  private static final String RETURN_SPLITS =
      """
      DELETE FROM hierarchy_claims
      WHERE chosen_by = 'load' AND place <> '{}' AND owner <> :self AND owner <> ALL (:alive::text[])
      """;

  /** Runs of {@link #reassign} to wait after a broker outage, while other instances reconnect. */
  private static final int GRACE_ROUNDS = 10;

  /** A longer gap between rounds means a stall, which may have delayed others' heartbeats too. */
  private static final long PAUSE = Duration.ofSeconds(2).toNanos();

  private static final int ROUNDS_AFTER_A_PAUSE = 4;

  /** While the same instances run, only one round in this many asks the database. */
  private static final int QUIET_ROUNDS = 8;

  private final JdbcClient db;
  private final QueryInstanceClient instances;
  private final WorkLeaseCoordinator leases;
  private final SubtreeOwnership ownership;
  private final String self;
  private List<String> lastHeard = List.of();
  private long roundsUnchanged;
  private long roundsHeard;
  private long lastRound = System.nanoTime();
  private int roundsToWait;

  SubtreeFailover(
      JdbcClient db,
      QueryInstanceClient instances,
      WorkLeaseCoordinator leases,
      SubtreeOwnership ownership) {
    this.db = db;
    this.instances = instances;
    this.leases = leases;
    this.ownership = ownership;
    self = instances.self();
  }

  @Scheduled(fixedDelay = 750)
  void reassign() {
    List<String> heard = instances.ready();
    long rounds = heard.contains(self) ? roundsHeard + 1 : 0;
    // Reset first, so that a database failure below restarts the grace period.
    roundsHeard = 0;
    roundsUnchanged = rounds > 0 && heard.equals(lastHeard) ? roundsUnchanged + 1 : 0;
    lastHeard = heard;
    boolean quiet = roundsUnchanged > 2 * GRACE_ROUNDS && roundsUnchanged % QUIET_ROUNDS != 0;
    List<String> leasing = quiet ? List.of() : leases.instances();
    long now = System.nanoTime();
    roundsToWait = now - lastRound > PAUSE ? ROUNDS_AFTER_A_PAUSE : Math.max(0, roundsToWait - 1);
    lastRound = now;
    if (quiet || roundsToWait > 0) {
      roundsHeard = rounds;
      return;
    }
    // Heartbeats may lag after a broker outage, so a database lease also counts as being alive.
    Stream<String> alive =
        Stream.concat(heard.stream(), rounds > GRACE_ROUNDS ? Stream.empty() : leasing.stream());
    Map<String, Object> live = Map.of("self", self, "alive", alive.toArray(String[]::new));
    db.sql(RETURN_SPLITS).params(live).update();
    if (db.sql(TAKE_OVER).params(live).update() > 0) {
      ownership.mergeRedundantClaims();
    }
    roundsHeard = rounds;
  }
}
