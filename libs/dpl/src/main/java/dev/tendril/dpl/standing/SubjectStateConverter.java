package dev.tendril.dpl.standing;

import dev.tendril.dpl.eval.PositionAccuracy;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectState;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Converts between a subject's stored state and the query engine's compact copy. */
record SubjectStateConverter(SubjectValueLayout layout) {
  void load(SubjectState state, WatchedSubject subject) {
    String[] items = layout.items;
    for (int slot = 0; slot < items.length; slot++) {
      if (layout.isPosition(slot) && !keepsPosition(state, subject, slot)) {
        subject.forgetJump(slot);
        subject.setAccuracy(slot, accuracy(state, subject.traits, slot));
      }
    }
    subject.present = true;
    subject.setTime(EpochMicros.of(state.time()));
    subject.received = EpochMicros.of(state.received());
    subject.heldUp = 0;
    Instant heard = state.heard(subject.traits.statics());
    subject.setHeard(heard == null ? -OutageAwareClock.NEVER : EpochMicros.of(heard));
    Instant since = state.outOfServiceSince();
    subject.outOfService = state.outOfService(subject.traits.statics());
    if (since != null) {
      subject.status.rare().outOfServiceSince = EpochMicros.of(since);
    }
    for (int slot = 0; slot < items.length; slot++) {
      String spelling = state.values().spelling(items[slot]);
      Object value = spelling == null ? null : state.values().get(spelling);
      if (value instanceof String text && text.length() <= WatchedSubject.SHORT_TEXT) {
        value = text.intern();
      }
      boolean noFix = layout.isPosition(slot) && PositionAccuracy.isZero(value);
      subject.put(slot, noFix ? WatchedSubject.NO_FIX : value);
      if (spelling != null && state.older().containsKey(spelling)) {
        subject.setTime(slot, EpochMicros.of(state.timeOf(spelling)));
      }
    }
  }

  SubjectState stateOf(WatchedSubject subject) {
    Map<String, Object> known = new LinkedHashMap<>();
    Map<String, Instant> older = new HashMap<>();
    for (int slot = 0; slot < layout.items.length; slot++) {
      Object value = subject.value(slot);
      if (value != null) {
        known.put(layout.items[slot], value);
        if (subject.timeOf(slot) != subject.time) {
          older.put(layout.items[slot], EpochMicros.toInstant(subject.timeOf(slot)));
        }
      }
    }
    Instant time = EpochMicros.toInstant(subject.time);
    Instant received = EpochMicros.toInstant(subject.received);
    Instant since =
        subject.outOfService
            ? EpochMicros.toInstant(subject.status.rare().outOfServiceSince)
            : null;
    return new SubjectState(subject.id, time, received, new ItemValues(known), older, since);
  }

  /** Whether the state and the subject have the same position, so the accuracy still applies. */
  private boolean keepsPosition(SubjectState state, WatchedSubject subject, int slot) {
    String item = layout.items[slot];
    String spelling = state.values().spelling(item);
    return spelling != null
        && Objects.equals(subject.value(slot), state.values().get(spelling))
        && subject.timeOf(slot) == EpochMicros.of(state.timeOf(spelling))
        && (PositionAccuracy.accuracyOverwritten(state, item)
            || (float) PositionAccuracy.accuracy(state, item) == subject.accuracyOf(slot));
  }

  /**
   * The position's error radius. If a later reading has replaced the accuracy that came with the
   * position, the subject could be anywhere until its next fix, unless no next fix is expected.
   */
  private double accuracy(SubjectState state, SubjectTypeSettings traits, int slot) {
    boolean renewed = traits.reports() && !traits.staticSlots().get(slot);
    return renewed && PositionAccuracy.accuracyOverwritten(state, layout.items[slot])
        ? PositionAccuracy.ANYWHERE
        : PositionAccuracy.accuracy(state, layout.items[slot]);
  }
}
