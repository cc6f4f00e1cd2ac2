package dev.tendril.query.queries;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.sql.SqlStatement;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.BadInputException;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.UnitConverter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionSystemException;

/** Runs a query on one snapshot of the lifelog, read-only and within a time limit. */
@Component
public final class DplQueryRunner {
  private static final String CANCELLED = "57014";

  /** SQL states for too complex, out of disk or out of memory. A retry would not help. */
  private static final List<String> TOO_LARGE = List.of("54", "53100", "53200", "53400");

  private final LifelogReader lifelog;
  private final JdbcTemplate db;
  private final Clock clock;
  private final Duration limit;
  private final Timer timer;

  /** A result as JSON {@code {columns, rows}}, and the subject types read, including subtypes. */
  public record Result(String json, List<String> types) {}

  DplQueryRunner(
      LifelogReader lifelog,
      JdbcTemplate db,
      Clock clock,
      MeterRegistry meters,
      @Value("${tendril.queries.time-limit}") String limit) {
    this.lifelog = lifelog;
    this.db = db;
    this.clock = clock;
    this.limit = UnitConverter.duration(limit);
    timer = meters.timer("tendril.queries");
  }

  /** Throws {@link BadInputException} if the query is invalid, or a 422 if it exceeds a limit. */
  public Result run(ParameterizedQuery question) {
    Timer.Sample sample = Timer.start();
    try {
      return lifelog.snapshot(snapshot -> answer(question, snapshot.catalog()));
    } catch (TransactionSystemException e) {
      // The driver closes a connection whose rows overflow its buffer, so the rollback fails too.
      if (e.getApplicationException() instanceof ApiException problem) {
        throw problem;
      }
      throw e;
    } finally {
      sample.stop(timer);
    }
  }

  private Result answer(ParameterizedQuery question, TypeCatalog catalog) {
    QueryPlan plan = question.plan(catalog);
    SqlStatement sql = question.sql(plan, catalog, clock.instant());
    QueryResultWriter table = new QueryResultWriter(plan.columns());
    QuerySandbox.apply(db, limit);
    db.execute((ConnectionCallback<QueryResultWriter>) connection -> fill(table, sql, connection));
    return new Result(table.json(), plan.types());
  }

  private QueryResultWriter fill(QueryResultWriter table, SqlStatement sql, Connection connection)
      throws SQLException {
    // PostgreSQL's statement timeout restarts with each fetch, so the total is checked here.
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      sql.run(
          connection,
          QueryResultWriter.MOST_ROWS + 1,
          row -> {
            if (System.nanoTime() - deadline > 0) {
              throw tooSlow();
            }
            table.add(row);
          });
      return table;
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      if (state.equals(CANCELLED)) {
        throw tooSlow();
      }
      if (String.valueOf(e.getMessage()).contains("maxResultBuffer")) {
        throw QueryResultWriter.tooLarge("12 MB");
      }
      if (TOO_LARGE.stream().anyMatch(state::startsWith)) {
        throw new ApiException(422, "The query needs more room than the database has. Narrow it.");
      }
      throw e;
    }
  }

  private ApiException tooSlow() {
    return new ApiException(
        422,
        "The query ran past its limit of %s. Narrow it: give HISTORY a duration, or each join a condition."
            .formatted(UnitConverter.text(limit)));
  }
}
