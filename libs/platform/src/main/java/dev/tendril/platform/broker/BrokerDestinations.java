package dev.tendril.platform.broker;

import dev.tendril.model.HubComponent;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.events.Backtest;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ChangeLogProgress;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Purge;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.Revocation;
import java.util.List;
import java.util.stream.Stream;

/** The queues and topics that connect the services. */
public final class BrokerDestinations {
  /** Outcomes of uploads and other asynchronous work, for view-service to store. */
  public static final DurableQueue<ReceptionReport.Bundle> REPORTS =
      new DurableQueue<>("reports", ReceptionReport.Bundle.class, true);

  public static final DurableQueue<Execution> EXECUTIONS =
      new DurableQueue<>("executions", Execution.class, false);

  public static final DurableQueue<Backtest> BACKTESTS =
      new DurableQueue<>("backtests", Backtest.class, false);

  /** Results of standing queries, from query-service to notification-service. */
  public static final DurableQueue<Matches> MATCHES =
      new DurableQueue<>("matches", Matches.class, true);

  public static final DurableQueue<Revocation> REVOCATIONS =
      new DurableQueue<>("revocations", Revocation.class, true);

  /** New entries of the lifelog's change log. Listeners read missed ones from the database. */
  public static final BroadcastTopic<ChangeSet> CHANGES = new BroadcastTopic<>("changes");

  public static final BroadcastTopic<ChangeLogProgress> PROGRESS = new BroadcastTopic<>("progress");

  /** The name of a source that was defined, changed or deleted. */
  public static final BroadcastTopic<String> SOURCES = new BroadcastTopic<>("sources");

  /** The permanent queues, as opposed to those created for each source of readings. */
  static final List<DurableQueue<?>> FIXED =
      Stream.<DurableQueue<?>>concat(
              Stream.of(REPORTS, EXECUTIONS, BACKTESTS, MATCHES, REVOCATIONS),
              Stream.of(HubComponent.values()).map(BrokerDestinations::purges))
          .toList();

  private BrokerDestinations() {}

  static DurableQueue<?> fixed(String name) {
    return FIXED.stream()
        .filter(queue -> queue.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no fixed queue " + name));
  }

  /** The unfiltered readings of a shard (partition of a source), on their way to filter-service. */
  public static DurableQueue<Batch> source(Shard shard) {
    return new DurableQueue<>("source." + shard, Batch.class, true);
  }

  /** A shard's filtered readings, from filter-service to lifelog-service. */
  public static DurableQueue<Batch> accepted(Shard shard) {
    return new DurableQueue<>("accepted." + shard, Batch.class, true);
  }

  public static DurableQueue<Purge> purges(HubComponent holder) {
    return new DurableQueue<>("purges." + holder, Purge.class, true);
  }
}
