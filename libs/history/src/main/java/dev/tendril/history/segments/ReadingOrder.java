package dev.tendril.history.segments;

import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import java.util.Comparator;

/** An order of readings. Ties go by arrival, and text by code point. */
public enum ReadingOrder implements Comparator<LoggedReading> {
  /** Any order, which needs no sorting. */
  NONE,
  SUBJECT_TIME,
  SUBJECT_ARRIVAL,
  TIME,
  NEWEST_FIRST;

  public boolean isByTime() {
    return this == TIME || this == NEWEST_FIRST;
  }

  @Override
  public int compare(LoggedReading a, LoggedReading b) {
    int order =
        switch (this) {
          case NONE -> 0;
          case TIME, NEWEST_FIRST -> a.time().compareTo(b.time());
          case SUBJECT_ARRIVAL -> compareSubjects(a.subject(), b.subject());
          case SUBJECT_TIME -> {
            int subjects = compareSubjects(a.subject(), b.subject());
            yield subjects == 0 ? a.time().compareTo(b.time()) : subjects;
          }
        };
    order = order == 0 ? Long.compare(a.arrival(), b.arrival()) : order;
    return this == NEWEST_FIRST ? -order : order;
  }

  private static int compareSubjects(SubjectId a, SubjectId b) {
    return a.type().equals(b.type())
        ? NameRules.compare(a.id(), b.id())
        : NameRules.compare(a.type(), b.type());
  }
}
