package dev.tendril.notification.subscriptions;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.Revocation;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.clients.GatewayServiceClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Deletes the subscriptions that none of their owner's remaining API keys permits. A revocation
 * first flags the owner's subscriptions, which pauses their webhooks until they have been checked.
 */
@Component
final class KeyRevocationConsumer {

  private record PendingCheck(StoredSubscription subscription, int revocations) {}

  private final JdbcClient db;
  private final SubscriptionRepository subscriptions;
  private final GatewayServiceClient gateway;
  private final InboxChangeNotifier notifier;
  private final PeriodicTask checking;

  KeyRevocationConsumer(
      JdbcClient db,
      SubscriptionRepository subscriptions,
      GatewayServiceClient gateway,
      InboxChangeNotifier notifier,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.subscriptions = subscriptions;
    this.gateway = gateway;
    this.notifier = notifier;
    checking = scheduler.every(Duration.ofSeconds(2), "check-grants", this::checkAll);
  }

  @Bean
  Consumer<List<Revocation>> revocations() {
    return revocations -> revocations.forEach(this::revoke);
  }

  private void revoke(Revocation revocation) {
    subscriptions.blockKey(revocation.keyId(), revocation.owner());
    db.sql(
            """
            UPDATE subscriptions SET unchecked_revocations = unchecked_revocations + 1 WHERE id = ANY(
              ARRAY(SELECT id FROM subscriptions WHERE owner = ? ORDER BY id FOR NO KEY UPDATE))
            """)
        .param(revocation.owner())
        .update();
    checking.wakeUp();
  }

  private void checkAll() {
    List<PendingCheck> unchecked =
        db.sql("SELECT * FROM subscriptions WHERE unchecked_revocations > 0")
            .query(
                (row, index) ->
                    new PendingCheck(
                        StoredSubscription.read(row), row.getInt("unchecked_revocations")))
            .list();
    // Fetch the current keys, so a delayed revocation cannot cancel alerts for a newer key.
    Map<String, List<ApiCaller>> keys = new HashMap<>();
    FailureTolerantLoop.forEach(unchecked, next -> check(next, keys));
  }

  private void check(PendingCheck next, Map<String, List<ApiCaller>> keys) {
    StoredSubscription subscription = next.subscription();
    List<UUID> id = List.of(subscription.id());
    List<ApiCaller> owned = keys.computeIfAbsent(subscription.terms().owner(), this::keysOf);
    // An admin-made subscription stays while its owner has any key, so revoking one cannot end it.
    boolean assigned = subscription.watch().assigned();
    if (owned.stream().anyMatch(key -> assigned || subscriptions.covers(key, subscription))) {
      db.sql(
              "UPDATE subscriptions SET unchecked_revocations = 0 WHERE id = ? AND unchecked_revocations = ?")
          .params(subscription.id(), next.revocations())
          .update();
    } else {
      subscriptions.delete(id);
      notifier.wake(id);
    }
  }

  private List<ApiCaller> keysOf(String owner) {
    return gateway.keysOfOwner(owner).callers();
  }
}
