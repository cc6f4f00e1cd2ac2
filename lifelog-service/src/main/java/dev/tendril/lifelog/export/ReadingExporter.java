package dev.tendril.lifelog.export;

import com.google.common.collect.Iterables;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.lifelog.subjects.ReadingTimeRange;
import dev.tendril.lifelog.subjects.SlicedReadingScanner;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.springframework.stereotype.Component;

/** Passes stored readings to an export's file, by subject or in time order. */
@Component
final class ReadingExporter {
  /**
   * Selects the readings in the time range that were stored up to this change log number. If the
   * subjects are of {@code mixed} types, an id alone does not name one.
   */
  record ExportRange(ReadingTimeRange span, long number, boolean mixed) {
    ReadingFilter narrow(ReadingFilter filter) {
      return span.narrow(filter).arrivedBefore(ChangeSet.arrival(number + 1, 0));
    }

    String nameOf(SubjectId subject) {
      return mixed ? subject.toString() : subject.id();
    }
  }

  private static final int SUBJECTS_AT_ONCE = 10_000;

  private final LifelogReader lifelog;
  private final SlicedReadingScanner scanner;

  ReadingExporter(LifelogReader lifelog, SlicedReadingScanner scanner) {
    this.lifelog = lifelog;
    this.scanner = scanner;
  }

  void bySubject(Collection<String> types, ExportRange range, ExportWriter file) {
    for (String type : types) {
      ReadingFilter filter = range.narrow(ReadingFilter.ofTypes(List.of(type)));
      Iterable<String> ids =
          Iterables.transform(
              lifelog.states().subjects(List.of(type)), subject -> subject.id().id());
      for (List<String> some : Iterables.partition(ids, SUBJECTS_AT_ONCE)) {
        scanner.bySubject(filter, some, chunk -> write(chunk, range, file));
      }
    }
  }

  void byTime(ReadingFilter subjects, ExportRange range, ExportWriter file) {
    scanner.byTime(range.narrow(subjects), chunk -> write(chunk, range, file));
  }

  private static boolean write(List<LoggedReading> chunk, ExportRange range, ExportWriter file)
      throws IOException {
    for (LoggedReading reading : chunk) {
      file.write(range.nameOf(reading.subject()), StoredReading.of(reading));
    }
    return true;
  }
}
