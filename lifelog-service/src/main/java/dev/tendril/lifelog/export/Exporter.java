package dev.tendril.lifelog.export;

import dev.tendril.lifelog.journal.Arrival;
import dev.tendril.lifelog.subjects.Readings;
import dev.tendril.lifelog.subjects.Readings.Choice;
import dev.tendril.lifelog.subjects.Readings.Place;
import dev.tendril.lifelog.subjects.Span;
import dev.tendril.lifelog.subjects.States;
import dev.tendril.lifelog.subjects.States.Keyed;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.Catalog;
import dev.tendril.model.SubjectId;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Feeds readings to a sheet a piece at a time, each from a query of its own. So a slow download
 * holds no connection, and memory does not depend on the size of the lifelog.
 */
@Component
final class Exporter {
  private static final int SUBJECTS = 100;
  private static final int READINGS = 2_000;

  /** About how many characters of items a piece should hold, judging by the subject's state. */
  private static final int PIECE_SIZE = 2 << 20;

  /** What to write: readings in the span that were stored by the change of this number. */
  record Extent(Span span, long number) {}

  private final States states;
  private final Readings readings;

  Exporter(States states, Readings readings) {
    this.states = states;
    this.readings = readings;
  }

  void type(String type, Catalog catalog, Extent extent, Sheet sheet) throws IOException {
    SubjectId last = null;
    List<Keyed> subjects;
    do {
      subjects = states.after(last, type, catalog, SUBJECTS);
      for (Keyed subject : subjects) {
        subject(subject, extent, sheet);
        last = subject.state().subject();
      }
    } while (subjects.size() == SUBJECTS);
  }

  void subject(Keyed subject, Extent extent, Sheet sheet) throws IOException {
    Choice choice = new Choice(subject.key(), extent.span(), null, null);
    int most =
        Math.max(1, Math.min(READINGS, PIECE_SIZE / subject.state().values().toString().length()));
    long tooLate = Arrival.of(extent.number() + 1, 0);
    @Nullable Place place = null;
    List<StoredReading> piece;
    do {
      piece = readings.after(place, choice, most);
      for (StoredReading reading : piece) {
        if (reading.arrival() < tooLate) {
          sheet.write(subject.state().subject(), reading);
        }
        place = Place.of(reading);
      }
    } while (piece.size() == most);
  }
}
