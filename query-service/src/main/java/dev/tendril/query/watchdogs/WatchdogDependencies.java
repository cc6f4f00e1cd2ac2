package dev.tendril.query.watchdogs;

import dev.tendril.history.log.ChangeFeed;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** The collaborators that all watchdogs (running standing queries) of an instance share. */
@Component
record WatchdogDependencies(
    WatchdogRepositories stores,
    SubscriptionQueryResolver targets,
    WatchdogEngineLoader loader,
    ChangeFeed feed,
    Clock clock) {}
