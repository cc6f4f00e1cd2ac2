package dev.tendril.view.receptions;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.ReceptionReport.Bundle;
import dev.tendril.model.events.ReceptionReport.Failure;
import dev.tendril.model.events.ReceptionReport.LineError;
import dev.tendril.model.events.ReceptionReport.Outcome;
import dev.tendril.model.events.ReceptionReport.Result;
import dev.tendril.model.events.UploadCompletion;
import dev.tendril.platform.broker.QueueMessageHandler;
import dev.tendril.platform.trust.HashFunctions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Stores reports on receptions (asynchronous jobs). They may come in any order, or twice. */
@Component("reports")
final class ReceptionReportListener implements QueueMessageHandler<Bundle> {
  private final JdbcTemplate db;
  private final TransactionTemplate transaction;
  private final PostUploadQueryQueue executions;
  private final ReceptionRedactor redactor;
  private final ReceptionLongPolls waiters;
  private final ReceptionExpiry expiry;

  ReceptionReportListener(
      JdbcTemplate db,
      TransactionTemplate transaction,
      PostUploadQueryQueue executions,
      ReceptionRedactor redactor,
      ReceptionLongPolls waiters,
      ReceptionExpiry expiry) {
    this.db = db;
    this.transaction = transaction;
    this.executions = executions;
    this.redactor = redactor;
    this.waiters = waiters;
    this.expiry = expiry;
  }

  @Override
  public void accept(List<Bundle> bundles) {
    String oldest = expiry.oldest();
    List<ReceptionReport> reports =
        bundles.stream()
            .flatMap(bundle -> bundle.reports().stream())
            .filter(report -> report.reception().compareTo(oldest) >= 0)
            .toList();
    List<Outcome> outcomes = only(Outcome.class, reports);
    List<ReceptionReport> detailed =
        reports.stream().filter(ReceptionReportListener::hasDetails).toList();
    if (detailed.isEmpty()) {
      // The common case needs one statement, so skip the round trips of a transaction.
      storeCounts(outcomes);
    } else {
      transaction.executeWithoutResult(
          status -> {
            storeCounts(outcomes);
            redactor.storeRedacted(receptionsOf(detailed), () -> storeDetails(detailed));
          });
    }
    executions.partsStored(outcomes.stream().anyMatch(outcome -> execution(outcome) != null));
    waiters.reported(receptionsOf(reports));
  }

  /** Fails the receptions of a dead-lettered message, which would otherwise stay pending. */
  @Override
  public void abandoned(Bundle bundle) {
    String reason = "Tendril could not record the outcome. The log of view-service has the cause.";
    List<String> failed = receptionsOf(bundle.reports());
    storeEndings(failed.stream().map(id -> new Failure(id, reason)).toList());
  }

  private void storeCounts(List<Outcome> outcomes) {
    if (outcomes.isEmpty()) {
      return;
    }
    db.update(
        """
        INSERT INTO parts SELECT * FROM unnest(
          ?::text[], ?::int[], ?::int[], ?::int[], ?::int[], ?::int[], ?::int[], ?::text[], ?::bool[],
          ?::text[])
        ON CONFLICT DO NOTHING
        """,
        outcomes.stream().map(Outcome::reception).toArray(String[]::new),
        ints(outcomes, Outcome::part),
        ints(outcomes, Outcome::stored),
        ints(outcomes, Outcome::duplicates),
        ints(outcomes, Outcome::dropped),
        ints(outcomes, Outcome::rejected),
        outcomes.stream().map(ReceptionReportListener::parts).toArray(Integer[]::new),
        outcomes.stream().map(ReceptionReportListener::failure).toArray(String[]::new),
        outcomes.stream().map(outcome -> execution(outcome) != null).toArray(Boolean[]::new),
        outcomes.stream().map(ReceptionReportListener::warnings).toArray(String[]::new));
  }

  private void storeDetails(List<ReceptionReport> reports) {
    List<Outcome> outcomes = only(Outcome.class, reports);
    storeErrors(outcomes.stream().filter(outcome -> !outcome.errors().isEmpty()).toList());
    for (Outcome outcome : outcomes) {
      Execution execution = execution(outcome);
      if (execution != null) {
        executions.hold(execution, Objects.requireNonNull(outcome.closing()).parts());
      }
    }
    storeEndings(reports);
  }

  private void storeErrors(List<Outcome> outcomes) {
    if (outcomes.isEmpty()) {
      return;
    }
    List<Object[]> rows = new ArrayList<>();
    for (Outcome outcome : outcomes) {
      List<LineError> errors = new ArrayList<>(outcome.errors());
      errors.sort(Comparator.comparingLong(LineError::line));
      for (int place = 0; place < Math.min(errors.size(), Reception.MOST_ERRORS); place++) {
        LineError error = errors.get(place);
        byte[] subject = error.subject() == null ? null : HashFunctions.tombstone(error.subject());
        String message = NameRules.storable(error.message());
        rows.add(
            new Object[] {
              outcome.reception(), error.line(), outcome.part(), place, message, subject
            });
      }
    }
    db.batchUpdate("INSERT INTO errors VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", rows);
    db.update(
        """
        DELETE FROM errors WHERE ctid = ANY (ARRAY(
          SELECT later.ctid FROM unnest(?::text[]) AS touched (id), LATERAL (
            SELECT ctid FROM errors WHERE reception = id ORDER BY line, part, place OFFSET ?
          ) later))
        """,
        receptionsOf(outcomes).toArray(String[]::new),
        Reception.MOST_ERRORS);
  }

  private void storeEndings(List<? extends ReceptionReport> reports) {
    List<Object[]> rows = new ArrayList<>();
    for (ReceptionReport report : reports) {
      if (report instanceof Result result) {
        String[] types = result.types().stream().map(NameRules::fold).toArray(String[]::new);
        rows.add(new Object[] {result.reception(), result.json(), types, null});
      } else if (report instanceof Failure failure) {
        String reason = NameRules.storable(failure.reason());
        rows.add(new Object[] {failure.reception(), null, new String[0], reason});
      }
    }
    if (!rows.isEmpty()) {
      db.batchUpdate("INSERT INTO endings VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", rows);
    }
  }

  /** Whether the report holds more than counts: errors, a failure, a result or an execution. */
  static boolean hasDetails(ReceptionReport report) {
    return !(report instanceof Outcome outcome)
        || !outcome.errors().isEmpty()
        || failure(outcome) != null
        || execution(outcome) != null;
  }

  private static @Nullable Integer parts(Outcome outcome) {
    return outcome.closing() == null ? null : outcome.closing().parts();
  }

  private static @Nullable String failure(Outcome outcome) {
    UploadCompletion closing = outcome.closing();
    return closing == null || closing.failure() == null
        ? null
        : NameRules.storable(closing.failure());
  }

  private static @Nullable String warnings(Outcome outcome) {
    UploadCompletion closing = outcome.closing();
    return closing == null || closing.warnings() == null
        ? null
        : JsonMappers.TEXT.writeValueAsString(closing.warnings());
  }

  /** The query to run after the upload; null if there is none or the upload failed. */
  private static @Nullable Execution execution(Outcome outcome) {
    UploadCompletion closing = outcome.closing();
    return closing == null || closing.failure() != null ? null : closing.execution();
  }

  private static List<String> receptionsOf(List<? extends ReceptionReport> reports) {
    return reports.stream().map(ReceptionReport::reception).distinct().toList();
  }

  private static <T> List<T> only(Class<T> kind, List<ReceptionReport> reports) {
    return reports.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private static int[] ints(List<Outcome> outcomes, ToIntFunction<Outcome> count) {
    return outcomes.stream().mapToInt(count).toArray();
  }
}
