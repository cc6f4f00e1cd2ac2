package dev.tendril.lifelog.history;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.lifelog.subjects.SlicedReadingScanner;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.PeriodicTaskScheduler;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Deletes readings older than their source's retention, from time to time. */
@Component
final class ExpiredReadingCleaner {
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** How many readings, erased ones included, a retention would delete, and the cut-off time. */
  record RetentionPreview(long readings, Instant before) {}

  private final LifelogWriter writer;
  private final LifelogReader reader;
  private final SourceDefinitionMirror sources;
  private final SlicedReadingScanner scanner;
  private final CurrentStateRebuilder rebuilder;
  private final JdbcClient db;
  private final Clock clock;
  private final Map<ReadingSource, Instant> swept = new HashMap<>();

  ExpiredReadingCleaner(
      LifelogWriter writer,
      LifelogReader reader,
      SourceDefinitionMirror sources,
      SlicedReadingScanner scanner,
      CurrentStateRebuilder rebuilder,
      JdbcClient db,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.writer = writer;
    this.reader = reader;
    this.sources = sources;
    this.scanner = scanner;
    this.rebuilder = rebuilder;
    this.db = db;
    this.clock = clock;
    sources.onChange(scheduler.every(Duration.ofSeconds(1), "retention", this::sweep)::wakeUp);
  }

  /** Counts what a retention would delete. Readings of a deleted source of this name count too. */
  RetentionPreview preview(String source, Duration retention) {
    Instant before = clock.instant().minus(retention);
    ReadingFilter expired = new RetentionSweep(db, reader, rebuilder, source, before).expired();
    return new RetentionPreview(
        reader.snapshot(snapshot -> snapshot.readings().count(expired)), before);
  }

  private void sweep() {
    swept.keySet().retainAll(sources.all());
    FailureTolerantLoop.forEach(sources.all(), this::sweep);
  }

  private void sweep(ReadingSource source) {
    Duration retention = source.retention();
    Instant last = swept.get(source);
    Instant now = clock.instant();
    if (retention == null || (last != null && now.isBefore(last.plus(pause(retention))))) {
      return;
    }
    var sweep = new RetentionSweep(db, reader, rebuilder, source.name(), now.minus(retention));
    ReadingFilter expired = sweep.expired();
    if (reader.snapshot(all -> all.readings().list(expired.items(List.of()).limit(1))).isEmpty()) {
      swept.put(source, now);
      return;
    }
    // Deleting cannot be undone, so fetch the current retention first, and stop if it changes.
    sources.refresh();
    if (scanner.byTime(expired, chunk -> delete(source, sweep, chunk))) {
      swept.put(source, now);
    }
  }

  /** Returns false if the sweep must end. */
  private boolean delete(ReadingSource source, RetentionSweep sweep, List<LoggedReading> chunk) {
    for (int done = 0; done < chunk.size(); ) {
      List<LoggedReading> rest = chunk.subList(done, chunk.size());
      int deleted = writer.write(tx -> sources.all().contains(source) ? sweep.delete(tx, rest) : 0);
      if (deleted == 0) {
        return false;
      }
      done += deleted;
    }
    return true;
  }

  private static Duration pause(Duration retention) {
    Duration share = retention.dividedBy(20);
    return share.compareTo(LONGEST_PAUSE) < 0 ? share : LONGEST_PAUSE;
  }
}
