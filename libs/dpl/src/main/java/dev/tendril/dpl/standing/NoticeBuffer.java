package dev.tendril.dpl.standing;

import dev.tendril.model.SubjectId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the notices of one engine step and sorts them, so that their order does not depend on
 * hash tables and is the same after a restart. The stable sort keeps each row's notices in order.
 */
final class NoticeBuffer {
  private static final Comparator<SubscriberNotice> BY_ROW = NoticeBuffer::compareRows;
  private static final Comparator<SubscriberNotice> BY_TIME =
      Comparator.comparing(SubscriberNotice::time).thenComparing(BY_ROW);

  private final StandingQueryListener listener;
  private final List<SubscriberNotice> held = new ArrayList<>();
  private final List<LiveSubscription> changedVerdicts = new ArrayList<>();

  NoticeBuffer(StandingQueryListener listener) {
    this.listener = listener;
  }

  void add(SubscriberNotice notice) {
    held.add(notice);
  }

  void rowChanged(LiveSubscription watch, List<SubjectId> subjects, @Nullable SavedRowState state) {
    listener.rowChanged(watch.id, subjects, state);
    verdictChanged(watch);
  }

  void verdictChanged(LiveSubscription watch) {
    if (!watch.verdictChanged) {
      watch.verdictChanged = true;
      changedVerdicts.add(watch);
    }
  }

  /** Reports once each subscription whose verdict (overall state) changed in this engine call. */
  void flushVerdicts() {
    for (LiveSubscription watch : changedVerdicts) {
      watch.verdictChanged = false;
      listener.verdictChanged(watch.id);
    }
    changedVerdicts.clear();
  }

  /** Sends the buffered notices in time order, after timers have fired. */
  void flushByTime() {
    flush(BY_TIME);
  }

  /** Sends the buffered notices in subject order, after rows have been tested. */
  void flushByRow() {
    flush(BY_ROW);
  }

  void sendNow(List<SubscriberNotice> notices) {
    notices.forEach(listener::notice);
  }

  private void flush(Comparator<SubscriberNotice> order) {
    if (!held.isEmpty()) {
      held.sort(order);
      sendNow(held);
      held.clear();
    }
  }

  /** Orders notices by subject id, after those that have no columns (such as removals). */
  private static int compareRows(SubscriberNotice one, SubscriberNotice other) {
    int order = Boolean.compare(one.row() != null, other.row() != null);
    if (order == 0) {
      order = Integer.compare(one.subjects().size(), other.subjects().size());
    }
    for (int i = 0; order == 0 && i < one.subjects().size(); i++) {
      SubjectId mine = one.subjects().get(i);
      SubjectId theirs = other.subjects().get(i);
      order = mine.id().compareTo(theirs.id());
      if (order == 0) {
        order = mine.type().compareToIgnoreCase(theirs.type());
      }
    }
    return order;
  }
}
