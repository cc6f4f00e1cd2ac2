package dev.tendril.query.watchdogs;

import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.RunningWatchdog;
import dev.tendril.dpl.watching.WatchdogTarget;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One watchdog (standing query), as the session of its engine knows it. */
final class HostedWatchdog {
  final String id;
  final WatchdogTarget target;

  /** Null while its query does not run. */
  @Nullable RunningWatchdog run;

  /** The resolved query; null if it cannot run, and then {@link #whyIdle} has the reason. */
  @Nullable CompiledWatchdogQuery compiled;

  String whyIdle = "";

  /** Whether the query has been resolved since the types last changed. */
  boolean reviewed;

  @Nullable Integer reviewedVersion;
  Instant versionCheckDue = Instant.MIN;

  /** The earliest time at which to try again to move it to an engine of its own. */
  Instant isolationDue = Instant.MIN;

  HostedWatchdog(String id, WatchdogTarget target) {
    this.id = id;
    this.target = target;
  }
}
