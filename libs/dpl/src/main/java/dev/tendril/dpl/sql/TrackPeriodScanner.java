package dev.tendril.dpl.sql;

import com.google.common.collect.Iterables;
import dev.tendril.dpl.movement.PeriodFilter;
import dev.tendril.dpl.movement.TrackAnalyser;
import dev.tendril.dpl.movement.TrackFix;
import dev.tendril.dpl.sql.LifelogSqlSnapshot.SubjectSpan;
import dev.tendril.model.NameRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Analyses subjects' tracks around a period. It reads the period and a margin. A subject whose rows
 * could still depend on fixes beyond that is read again, with a wider margin on that side.
 */
final class TrackPeriodScanner {
  /** Makes the analyser of one subject. {@code cutOff} says that earlier fixes were left out. */
  interface Analysers {
    TrackAnalyser create(String id, boolean cutOff);
  }

  private static final int SUBJECTS_AT_ONCE = 20_000;
  private static final long LEAST_MARGIN = Duration.ofHours(1).toNanos() / 1_000;
  private static final int WIDENING = 8;

  /** A subject, with the margins to read before and after the period. */
  private record Attempt(SubjectSpan span, long before, long after) {}

  private final TrackReader reader;
  private final PeriodFilter period;
  private final Analysers analysers;
  private final RowSpool rows;

  /** The analysers must add their rows to the spool. */
  TrackPeriodScanner(TrackReader reader, PeriodFilter period, Analysers analysers, RowSpool rows) {
    this.reader = reader;
    this.period = period;
    this.analysers = analysers;
    this.rows = rows;
  }

  /** {@code all} says that these are all the subjects of their types. */
  void run(Iterable<SubjectSpan> subjects, boolean all) {
    boolean first = true;
    for (List<SubjectSpan> group : Iterables.partition(subjects, SUBJECTS_AT_ONCE)) {
      List<Attempt> attempts =
          group.stream()
              .filter(span -> period.overlaps(span.earliest(), span.latest()))
              .sorted(Comparator.comparing(span -> span.subject().id(), NameRules::compare))
              .map(this::firstAttempt)
              .toList();
      boolean wholeTypes = all && first && group.size() < SUBJECTS_AT_ONCE;
      first = false;
      while (!attempts.isEmpty()) {
        attempts = new Round(attempts).run(wholeTypes);
        wholeTypes = false;
      }
    }
  }

  private Attempt firstAttempt(SubjectSpan span) {
    TrackReader.Part core = part(new Attempt(span, 0, 0));
    long margin = Math.max(LEAST_MARGIN, (core.to() - core.from()) / WIDENING);
    return new Attempt(span, margin, margin);
  }

  /** A filter such as "started before noon and ended after one" has its bounds reversed. */
  private TrackReader.Part part(Attempt attempt) {
    SubjectSpan span = attempt.span();
    long from = within(span, Math.min(period.from(), period.to()));
    long to = within(span, Math.max(period.from(), period.to()));
    return new TrackReader.Part(
        span.subject(), within(span, from - attempt.before()), within(span, to + attempt.after()));
  }

  private static long within(SubjectSpan span, long time) {
    return Math.max(span.earliest(), Math.min(span.latest(), time));
  }

  /** One reading of some subjects' tracks. */
  private final class Round {
    private final List<Attempt> attempts;
    private final List<TrackReader.Part> parts;
    private final List<Attempt> again = new ArrayList<>();
    private int current;
    private int rowsBefore = rows.size();
    private @Nullable TrackAnalyser analyser;

    Round(List<Attempt> attempts) {
      this.attempts = attempts;
      parts = attempts.stream().map(TrackPeriodScanner.this::part).toList();
    }

    /** Returns the attempts that must follow. */
    List<Attempt> run(boolean wholeTypes) {
      reader.read(parts, wholeTypes, this::add);
      concludeBefore(parts.size());
      return again;
    }

    private void add(int part, TrackFix fix) {
      concludeBefore(part);
      analyser().add(fix);
    }

    private void concludeBefore(int part) {
      for (; current < part; current++) {
        conclude(attempts.get(current), analyser());
        analyser = null;
        rowsBefore = rows.size();
      }
    }

    private void conclude(Attempt attempt, TrackAnalyser ending) {
      boolean atEnd = parts.get(current).to() == attempt.span().latest();
      if (atEnd) {
        ending.finish();
      }
      boolean earlier = cutOff() && ending.needsEarlier();
      boolean later = !atEnd && ending.needsLater();
      if (earlier || later) {
        rows.discardSince(rowsBefore);
        again.add(
            new Attempt(
                attempt.span(),
                attempt.before() * (earlier ? WIDENING : 1),
                attempt.after() * (later ? WIDENING : 1)));
      }
    }

    private TrackAnalyser analyser() {
      if (analyser == null) {
        analyser = analysers.create(parts.get(current).subject().id(), cutOff());
      }
      return analyser;
    }

    private boolean cutOff() {
      return parts.get(current).from() > attempts.get(current).span().earliest();
    }
  }
}
