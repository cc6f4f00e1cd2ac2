package dev.tendril.query.watchdogs;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.log.ChangeFeed;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.late.LateEvaluationExecutor;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** The collaborators that all watchdogs (running standing queries) of an instance share. */
@Component
record WatchdogDependencies(
    WatchdogRepositories stores,
    SubscriptionQueryResolver targets,
    LifelogReader lifelog,
    MemoryBudget budget,
    ChangeFeed feed,
    LateEvaluationExecutor lateEvaluations,
    Clock clock) {}
