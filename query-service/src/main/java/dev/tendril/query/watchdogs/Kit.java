package dev.tendril.query.watchdogs;

import dev.tendril.platform.changes.ChangeFeed;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** What every watchdog of an instance works with. */
@Component
record Kit(Stores stores, Definitions definitions, Loader loader, ChangeFeed feed, Clock clock) {}
