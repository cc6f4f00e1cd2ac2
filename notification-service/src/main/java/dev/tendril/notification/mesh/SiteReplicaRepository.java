package dev.tendril.notification.mesh;

import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.PurgedSubjectEntry;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.ReplicatedEntrySet;
import dev.tendril.model.events.Matches;
import dev.tendril.notification.inbox.ErasedValueRedactor;
import dev.tendril.notification.inbox.SubjectInboxPurger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Reads and updates the hub's replica of each site. Nothing is cached between calls. */
@Component
final class SiteReplicaRepository {
  /** The minimum batch of finished entries to delete, since agents must fetch every such batch. */
  private static final int WORTH_FOLDING = 100;

  private final JdbcClient db;
  private final TransactionTemplate transactions;

  SiteReplicaRepository(JdbcClient db, TransactionTemplate transactions) {
    this.db = db;
    this.transactions = transactions;
  }

  /** Opens the site's replica without a lock. An inconsistent read only makes a sync repeat. */
  ReplicatedEntrySet read(String site) {
    return new ReplicatedEntrySet(new JdbcReplicaEntryStore(db, site));
  }

  /**
   * Runs the work under the site's lock, then may delete finished entries. The work must therefore
   * copy any notification that it adds to the notifications table.
   */
  void change(String site, Consumer<ReplicatedEntrySet> work) {
    transactions.executeWithoutResult(
        status -> {
          open(site);
          db.sql("SELECT FROM mesh_sites WHERE site = ? FOR UPDATE").param(site).query(row -> {});
          ReplicatedEntrySet ledger = read(site);
          work.accept(ledger);
          if (!ledger.store().over(WORTH_FOLDING - 1, 1).isEmpty()) {
            ledger.fold(ledger.store().over(0, 5_000), Matches.HUB);
          }
          ledger.flush();
        });
  }

  /** Registers the site, so that it gets later purges and erasures. */
  void open(String site) {
    db.sql("INSERT INTO mesh_sites (site) VALUES (?) ON CONFLICT DO NOTHING").param(site).update();
  }

  /** A hash that changes whenever the site's replica does. */
  String edition(String site) {
    String sql = "SELECT left(md5(coalesce(digest, '')), 16) FROM mesh_sites WHERE site = ?";
    return db.sql(sql).param(site).query(String.class).single();
  }

  @EventListener
  void onPurge(SubjectInboxPurger.SubjectPurged purge) {
    String subject = PurgedSubjectEntry.hashOf(purge.owner());
    addToAllSites(List.of(new PurgedSubjectEntry(subject, purge.number())));
  }

  @EventListener
  void onErasure(ErasedValueRedactor.ValuesErased erased) {
    Map<String, ReplicaEntry> bySubject = new HashMap<>();
    for (var period : erased.periods()) {
      var entry = ErasedTimesEntry.of(period.owner(), period.from(), period.until());
      bySubject.merge(period.owner(), entry, ReplicaEntry::join);
    }
    addToAllSites(bySubject.values());
  }

  /** Adds the entries to every site's replica, since any site may have data on their subjects. */
  private void addToAllSites(Collection<ReplicaEntry> entries) {
    for (String site : db.sql("SELECT site FROM mesh_sites").query(String.class).list()) {
      change(site, ledger -> entries.forEach(ledger::add));
    }
  }
}
