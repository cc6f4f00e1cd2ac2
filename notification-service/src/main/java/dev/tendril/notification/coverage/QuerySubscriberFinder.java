package dev.tendril.notification.coverage;

import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import dev.tendril.notification.subscriptions.StoredSubscription;
import dev.tendril.platform.clients.GatewayServiceClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Lists a named query's subscribers, then the subjects with a key for it who do not subscribe. */
@Component
final class QuerySubscriberFinder {
  /** The cursor prefix for a subject with no subscription. */
  private static final String UNSUBSCRIBED = "~";

  record Candidate(
      String name,
      @Nullable SubjectId self,
      @Nullable StoredSubscription subscription,
      boolean hasKey) {
    String cursor() {
      return subscription == null ? UNSUBSCRIBED + name : subscription.id().toString();
    }
  }

  private final JdbcClient db;
  private final GatewayServiceClient gateway;

  QuerySubscriberFinder(JdbcClient db, GatewayServiceClient gateway) {
    this.db = db;
    this.gateway = gateway;
  }

  /** Returns a page, with extra entries if more exist, so the caller knows that a page follows. */
  List<Candidate> list(String service, PagingParams paging) {
    Map<String, SubjectId> keyHolders = keyHolders(service);
    List<Candidate> found = new ArrayList<>();
    boolean pastSubscribers = paging.after().startsWith(UNSUBSCRIBED);
    if (!pastSubscribers) {
      for (StoredSubscription stored : subscriptions(service, paging)) {
        // An owner who subscribed herself has a key, since revoking it deletes the subscription.
        boolean hasKey =
            !stored.watch().assigned() || keyHolders.containsKey(stored.terms().owner());
        found.add(
            new Candidate(stored.terms().subscriber(), stored.watch().self(), stored, hasKey));
      }
    }
    var owners = db.sql("SELECT DISTINCT owner FROM subscriptions WHERE service = ?");
    owners.param(service).query(String.class).list().forEach(keyHolders::remove);
    var byName = new TreeMap<String, SubjectId>();
    keyHolders.values().forEach(subject -> byName.put(subject.toString(), subject));
    byName
        .tailMap(pastSubscribers ? paging.after().substring(UNSUBSCRIBED.length()) : "", false)
        .forEach((name, subject) -> found.add(new Candidate(name, subject, null, true)));
    return found;
  }

  /** A page of the service's subscriptions, omitting ended ones whose owner has a live one. */
  private List<StoredSubscription> subscriptions(String service, PagingParams paging) {
    return db.sql(
            """
            SELECT * FROM subscriptions s WHERE service = ? AND id > ? AND (ended IS NULL OR NOT EXISTS (
              SELECT FROM subscriptions WHERE owner = s.owner AND service = s.service AND ended IS NULL))
            ORDER BY id LIMIT ?
            """)
        .params(service, paging.after(UUID::fromString).orElse(new UUID(0, 0)), paging.fetch())
        .query((row, index) -> StoredSubscription.read(row))
        .list();
  }

  /** The subjects that have an API key for the service, by owner name. */
  private Map<String, SubjectId> keyHolders(String service) {
    Map<String, SubjectId> holders = new HashMap<>();
    for (ApiCaller key : gateway.keysUsing(service)) {
      if (key.subject() != null) {
        holders.put(key.owner(), key.subject());
      }
    }
    return holders;
  }
}
