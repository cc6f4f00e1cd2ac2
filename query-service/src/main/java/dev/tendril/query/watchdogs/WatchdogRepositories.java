package dev.tendril.query.watchdogs;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** The repositories that a watchdog (a running standing query) writes in one transaction. */
@Component
record WatchdogRepositories(
    JdbcClient db,
    TransactionTemplate transaction,
    WatchdogLeaseRepository leases,
    WatchdogRepository watchdogs,
    WatchdogSubscriptionRepository watches,
    MatchStateRepository matchState,
    WatchdogCheckpointRepository checkpoints,
    WatchdogOutbox outbox,
    VerdictOutbox verdicts) {}
