package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.RequestTimeParser;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads one reading, or one page of readings. */
@Component
public final class ReadingRepository {
  /** A paging position: the time and arrival number of the last reading returned. */
  record Cursor(Instant time, long arrival) {
    static Cursor of(LoggedReading reading) {
      return new Cursor(reading.time(), reading.arrival());
    }

    static Cursor parse(String text) {
      String[] halves = text.split(" ", -1);
      return new Cursor(RequestTimeParser.parse(halves[0]), Long.parseLong(halves[1]));
    }

    @Override
    public String toString() {
      return time + " " + arrival;
    }
  }

  private final LifelogReader lifelog;

  ReadingRepository(LifelogReader lifelog) {
    this.lifelog = lifelog;
  }

  /** One reading, erased or not. */
  public LoggedReading get(SubjectId subject, ReadingId id) {
    return lifelog.snapshot(snapshot -> get(snapshot, subject, id));
  }

  public static LoggedReading get(LifelogSnapshot snapshot, SubjectId subject, ReadingId id) {
    long[] time = {EpochMicros.of(id.time())};
    List<LoggedReading> found = new ArrayList<>();
    snapshot
        .readings()
        .forEachWhile(
            ReadingFilter.ofSubject(subject).atTimes(time).erasedToo(),
            reading -> reading.identity() != id.identity() || !found.add(reading));
    return found.stream().findFirst().orElseThrow(() -> ApiException.missing("reading", id));
  }

  /** The readings that follow the cursor, in the filter's order by time. */
  SizeLimitedPage<LoggedReading> after(@Nullable Cursor cursor, ReadingFilter filter, int limit) {
    ReadingFilter first = filter.limit(limit);
    ReadingFilter next = cursor == null ? first : first.after(cursor.time(), cursor.arrival());
    ReadingChunk chunk = new ReadingChunk(limit);
    return lifelog.snapshot(
        snapshot -> {
          snapshot.readings().forEachWhile(next, chunk::add);
          return new SizeLimitedPage<>(chunk.readings(), chunk.full());
        });
  }
}
