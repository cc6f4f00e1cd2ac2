package dev.tendril.query.backtests;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.BadInputException;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Backtest;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.ReceptionReport.Failure;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.broker.QueueMessageHandler;
import dev.tendril.query.services.DplServiceCatalog;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** Queues backtests, runs them in turn, and reports each outcome. Only an outage causes a retry. */
@Component("backtests")
final class BacktestQueue implements QueueMessageHandler<Backtest> {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);

  private final DplServiceCatalog services;
  private final LifelogReader lifelog;
  private final BacktestRunner runner;
  private final BrokerClient broker;
  private final Clock clock;

  BacktestQueue(
      DplServiceCatalog services,
      LifelogReader lifelog,
      BacktestRunner runner,
      BrokerClient broker,
      Clock clock) {
    this.services = services;
    this.lifelog = lifelog;
    this.runner = runner;
    this.broker = broker;
    this.clock = clock;
  }

  /** Refuses what the caller could not subscribe to. */
  void add(Backtest backtest) {
    compile(backtest.request(), lifelog.catalog());
    broker.send(BrokerDestinations.BACKTESTS, backtest);
  }

  @Override
  public void accept(List<Backtest> backtests) {
    backtests.forEach(backtest -> broker.report(List.of(run(backtest))));
  }

  @Override
  public void abandoned(Backtest backtest) {
    String reason = "The backtest met a fault in Tendril. query-service's log has it.";
    broker.report(List.of(new Failure(backtest.reception(), reason)));
  }

  private ReceptionReport run(Backtest backtest) {
    if (clock.instant().isAfter(backtest.requested().plus(LONGEST_WAIT))) {
      String reason = "The backtest could not start within %s. Ask for it again.";
      return new Failure(backtest.reception(), reason.formatted(UnitConverter.text(LONGEST_WAIT)));
    }
    try {
      return runner.run(backtest, catalog -> compile(backtest.request(), catalog));
    } catch (BadInputException | ApiException refusal) {
      return new Failure(backtest.reception(), String.valueOf(refusal.getMessage()));
    }
  }

  private CompiledWatchdogQuery compile(WatchRequest request, TypeCatalog catalog) {
    WatchdogTarget target = SubscriptionValidator.admit(request, catalog, services::find);
    return CompiledWatchdogQuery.of(target, catalog, services::find, request.caller());
  }
}
