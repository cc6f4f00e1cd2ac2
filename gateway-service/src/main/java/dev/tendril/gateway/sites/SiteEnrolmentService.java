package dev.tendril.gateway.sites;

import static dev.tendril.platform.JdbcColumnConverter.json;
import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.EnrolmentRequest;
import dev.tendril.model.NameRules;
import dev.tendril.model.SiteCharter;
import dev.tendril.platform.persistence.LockedTransactions;
import java.time.Clock;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.data.domain.Limit;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores sites with their certificate authorities and enrolled agents, and lists their keys. */
@Component
public final class SiteEnrolmentService {
  private static final String LIVE_KEY =
      "EXISTS (SELECT FROM keys WHERE id = key_id AND NOT revoked)";

  private final SiteRepository sites;
  private final JdbcClient db;
  private final LockedTransactions transaction;
  private final Clock clock;

  SiteEnrolmentService(
      SiteRepository sites, JdbcClient db, LockedTransactions transaction, Clock clock) {
    this.sites = sites;
    this.db = db;
    this.transaction = transaction;
    this.clock = clock;
  }

  /** The URLs of the agents at the caller's site, for failover when the hub is unreachable. */
  public List<String> agentUrls(ApiCaller caller) {
    return caller.site() == null
        ? List.of()
        : agents(caller.home()).stream().map(SiteCharter.Agent::url).distinct().toList();
  }

  /** Returns the site's valid API keys, indexed by the hash of their secret. */
  Map<String, ApiCaller> keys(String site) {
    Map<String, ApiCaller> keys = new TreeMap<>();
    db.sql("SELECT hash, holder FROM secrets WHERE holder ->> 'site' = ? OR id = ?")
        .params(site, site.startsWith(ApiCaller.NO_SITE_PREFIX) ? site.substring(1) : "")
        .query(
            (RowCallbackHandler)
                row -> keys.put(row.getString(1), json(row, "holder", ApiCaller.class)));
    return keys;
  }

  List<SiteCharter.Agent> agents(String site) {
    String sql =
        "SELECT agent, url FROM enrolments WHERE site = ? AND listed AND %s ORDER BY agent";
    return db.sql(sql.formatted(LIVE_KEY))
        .param(site)
        .query((row, index) -> new SiteCharter.Agent(row.getString(1), row.getString(2)))
        .list();
  }

  List<String> revoked(String site) {
    String sql = "SELECT DISTINCT key_id FROM enrolments WHERE site = ? AND NOT %s ORDER BY key_id";
    return db.sql(sql.formatted(LIVE_KEY))
        .param(site)
        .query((row, index) -> row.getString(1))
        .list();
  }

  List<String> names(PagingParams paging) {
    return sites
        .findByNameGreaterThanAndNameNotLikeOrderByName(
            paging.after(), ApiCaller.NO_SITE_PREFIX + "%", Limit.of(paging.fetch()))
        .stream()
        .map(StoredSite::name)
        .toList();
  }

  Optional<SiteCertificateAuthority> authority(String site) {
    var stored = sites.findByName(site).map(StoredSite::authority);
    boolean outdated = stored.flatMap(SiteCertificateAuthority::withKeyIdentifiers).isPresent();
    return outdated ? Optional.of(update(site, StoredSite::upgradeAuthority)) : stored;
  }

  /** Returns the site's certificate authority, creating it on first use. */
  SiteCertificateAuthority ensureAuthority(String site) {
    return authority(site).orElseGet(() -> update(site, StoredSite::authority));
  }

  /** Registers the agent and issues its certificate. Calling it again renews the certificate. */
  EnrolmentRequest.Granted enrol(ApiCaller caller, EnrolmentRequest enrolment) {
    String site = caller.home();
    NameRules.definition("agent", enrolment.agent());
    SiteCertificateAuthority authority = ensureAuthority(site);
    Instant now = clock.instant();
    byte[] certificate = authority.certify(enrolment, caller.id(), now);
    transaction.run("site " + site, () -> register(site, enrolment, caller.id(), now));
    Base64.Encoder base64 = Base64.getEncoder();
    return new EnrolmentRequest.Granted(
        base64.encodeToString(certificate), base64.encodeToString(authority.certificate()), now);
  }

  private void register(String site, EnrolmentRequest enrolment, String keyId, Instant now) {
    String others =
        "SELECT key_id FROM enrolments WHERE site = ? AND agent = ? AND key_id <> ? AND listed AND ";
    var rivals = db.sql(others + LIVE_KEY).params(site, enrolment.agent(), keyId);
    if (!rivals.query().singleColumn().isEmpty()) {
      throw ApiException.conflict(
          "Agent '%s' is enrolled with another key. Revoke that key, or use another name."
              .formatted(enrolment.agent()));
    }
    db.sql(
            """
            INSERT INTO enrolments VALUES (?, ?, ?, ?, ?) ON CONFLICT (site, agent, key_id)
            DO UPDATE SET url = excluded.url, enrolled = excluded.enrolled, listed = true
            """)
        .params(site, enrolment.agent(), keyId, enrolment.url(), timestamp(now))
        .update();
  }

  /** Removes the agent from the site's list, and returns whether it was listed. */
  boolean unlist(String site, String agent) {
    String sql = "UPDATE enrolments SET listed = false WHERE site = ? AND agent = ? AND listed";
    return db.sql(sql).params(site, agent).update() > 0;
  }

  /**
   * Reads the charter (the keys and definitions sent to agents) and gives it an edition number. A
   * changed charter is reread under a lock, or a stale read could undo a key's revocation.
   */
  SiteCharter withEdition(String site, Supplier<SiteCharter> reading) {
    SiteCharter charter = reading.get();
    return sites
        .findByName(site)
        .flatMap(stored -> stored.ifUnchanged(charter))
        .orElseGet(() -> update(site, stored -> stored.number(reading.get(), clock.instant())));
  }

  /** Changes the site under its lock, first creating it if it does not exist. */
  private <T> T update(String site, Function<StoredSite, T> change) {
    Supplier<StoredSite> create =
        () -> sites.save(new StoredSite(site, SiteCertificateAuthority.create(site)));
    return transaction.call(
        "site " + site, () -> change.apply(sites.findByName(site).orElseGet(create)));
  }
}
