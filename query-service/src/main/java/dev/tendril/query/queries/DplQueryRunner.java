package dev.tendril.query.queries;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.sql.SqlStatement;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.readings.LifelogSql;
import dev.tendril.model.BadInputException;
import dev.tendril.model.UnitConverter;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.results.ResultColumn;
import dev.tendril.results.ResultFile;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Runs a query on one snapshot of the lifelog, within limits of time and memory. */
@Component
public final class DplQueryRunner {
  private final LifelogReader lifelog;
  private final MemoryBudget budget;
  private final Clock clock;
  private final Duration limit;
  private final Timer timer;

  /** A result as JSON {@code {columns, rows}}, and the subject types read, including subtypes. */
  public record Result(String json, List<String> types) {}

  /** A query's SQL, and the values of its placeholders. */
  record Sql(String text, List<String> values) {}

  DplQueryRunner(
      LifelogReader lifelog,
      MemoryBudget budget,
      Clock clock,
      MeterRegistry meters,
      @Value("${tendril.queries.time-limit}") String limit) {
    this.lifelog = lifelog;
    this.budget = budget;
    this.clock = clock;
    this.limit = UnitConverter.duration(limit);
    timer = meters.timer("tendril.queries");
  }

  /**
   * Throws {@link BadInputException} if the query is invalid, a 422 if it exceeds a limit, or a 503
   * if its result does not fit in the memory budget.
   */
  public Result run(ParameterizedQuery question) {
    return run(question, this::toJson);
  }

  /** Like {@link #run(ParameterizedQuery)}, but puts the rows in the file, which it returns. */
  ResultFile write(ParameterizedQuery question, ResultFile file) {
    return run(
        question,
        (plan, statement) -> {
          file.start(ResultColumn.of(plan));
          statement.run(file::add);
          return file;
        });
  }

  private <T> T run(ParameterizedQuery question, BiFunction<QueryPlan, SqlStatement, T> reader) {
    Timer.Sample sample = Timer.start();
    try {
      QueryDeadline deadline = new QueryDeadline(limit);
      return withPlan(
          question, (plan, snapshot) -> answer(question, plan, snapshot, deadline, reader));
    } finally {
      sample.stop(timer);
    }
  }

  /** The SQL that would run now. It depends on how the readings are stored at the moment. */
  Sql sql(ParameterizedQuery question) {
    return withPlan(
        question,
        (plan, snapshot) -> {
          try (LifelogSql sql = snapshot.readings().sql(new QueryDeadline(limit))) {
            String text = question.statement(plan, snapshot, sql, clock.instant()).text();
            return new Sql(text, sql.session().values());
          }
        });
  }

  /** Plans the query on a snapshot, and refuses it if the work then passes a limit. */
  private <T> T withPlan(
      ParameterizedQuery question, BiFunction<QueryPlan, LifelogSnapshot, T> work) {
    return lifelog.snapshot(
        snapshot -> {
          QueryPlan plan = question.plan(snapshot.catalog());
          try {
            return work.apply(plan, snapshot);
          } catch (QueryLimitException e) {
            throw refusal(e.limit(), plan);
          }
        });
  }

  /** A query that runs beside another has little memory. If that is too little, it runs again. */
  private <T> T answer(
      ParameterizedQuery question,
      QueryPlan plan,
      LifelogSnapshot snapshot,
      QueryDeadline deadline,
      BiFunction<QueryPlan, SqlStatement, T> reader) {
    try (LifelogSql sql = snapshot.readings().sql(deadline)) {
      return reader.apply(plan, question.statement(plan, snapshot, sql, clock.instant()));
    } catch (QueryLimitException e) {
      if (e.limit() != QueryLimitException.Limit.MEMORY_IN_USE) {
        throw e;
      }
    }
    try (LifelogSql sql = snapshot.readings().sql(deadline)) {
      sql.session().requireAllMemory();
      return reader.apply(plan, question.statement(plan, snapshot, sql, clock.instant()));
    }
  }

  private Result toJson(QueryPlan plan, SqlStatement statement) {
    try (var memory = budget.open(MemoryBudget.Use.QUERIES)) {
      QueryResultWriter table = new QueryResultWriter(plan.columns(), memory);
      statement.run(table::add);
      return new Result(table.json(), plan.types());
    }
  }

  private ApiException refusal(QueryLimitException.Limit passed, QueryPlan plan) {
    return switch (passed) {
      case TIME ->
          tooWide("The query ran past its limit of %s.".formatted(UnitConverter.text(limit)), plan);
      case MEMORY -> tooWide("The query needs more memory than queries may use.", plan);
      case MEMORY_IN_USE ->
          new ApiException(
              429,
              "Other queries have the memory that this one needs. Try again when they have ended.");
    };
  }

  private static ApiException tooWide(String cause, QueryPlan plan) {
    return new ApiException(422, cause + " " + QueryNarrowingAdvice.of(plan));
  }
}
