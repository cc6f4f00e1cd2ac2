package dev.tendril.query.backtests;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.standing.EngineMemoryException;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Backtest;
import dev.tendril.model.events.ReceptionReport.Result;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.replay.HistoryReplay;
import dev.tendril.query.replay.ReplaySubscriber;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Runs a backtest on one snapshot of the lifelog, within limits of time and memory. */
@Component
final class BacktestRunner {
  private final LifelogReader lifelog;
  private final MemoryBudget budget;
  private final Duration limit;

  BacktestRunner(
      LifelogReader lifelog,
      MemoryBudget budget,
      @Value("${tendril.backtests.time-limit}") String limit) {
    this.lifelog = lifelog;
    this.budget = budget;
    this.limit = UnitConverter.duration(limit);
  }

  /** Throws a 422 if the backtest passes a limit, and whatever the compiler throws. */
  Result run(Backtest backtest, Function<TypeCatalog, CompiledWatchdogQuery> compiler) {
    try {
      return lifelog.snapshot(it -> replay(backtest, compiler.apply(it.catalog()), it));
    } catch (QueryLimitException e) {
      throw stopped(
          "It ran past its limit of %s. Try a shorter period, with 'from' and 'to'."
              .formatted(UnitConverter.text(limit)));
    } catch (EngineMemoryException e) {
      throw stopped("There is not enough memory for it. Narrow the query, or give the hub more.");
    }
  }

  static ApiException stopped(String cause) {
    return new ApiException(422, "The backtest was stopped, and has no result. " + cause);
  }

  private Result replay(Backtest backtest, CompiledWatchdogQuery query, LifelogSnapshot snapshot) {
    WatchRequest request = backtest.request();
    String id = backtest.reception();
    var subscriber =
        new ReplaySubscriber(id, query.plan(), request.self(), query.params(request.params()));
    var redactor = new NotificationRedactor(id, request, "{}");
    try (var result =
        new BacktestResultWriter(budget, it -> redactor.name(it, snapshot.catalog()))) {
      var target = new HistoryReplay.Target(result, reading -> true);
      Instant now = backtest.requested();
      Instant to = backtest.to() != null && backtest.to().isAfter(now) ? now : backtest.to();
      var missing = new MissingSubjectWarnings(query.plan(), snapshot.catalog(), request.self());
      new HistoryReplay(snapshot, List.of(subscriber), List.of(target), new QueryDeadline(limit))
          .observedBy(missing::seen)
          .run(backtest.from(), to, now);
      return new Result(id, result.json(missing.list()), query.plan().types());
    }
  }
}
