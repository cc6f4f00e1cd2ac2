package dev.tendril.dpl.standing;

import dev.tendril.model.GeoDisc;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the subjects that could match a spatial join given their largest position errors. It is
 * separate from the join's own index, so that one silent subject does not widen every search.
 *
 * <p>A subject's reach is its error plus, on the side that sets it, the range. Two subjects may
 * match if their distance is within the sum of their reaches, so within twice the larger reach.
 */
final class UncertainPositionIndex {

  /** One subject's point and disc ids in the indexes, for one side. */
  private static final class Entry {
    int dot;
    int disc;
  }

  /** Where the subjects of a join's two sides are, if their values are exact. */
  interface Extents {
    /** The slot of the position or polygon by which this side is indexed. */
    int slot(int side);

    /** The disc that the subject occupies; null if it is not indexed on this side. */
    @Nullable GeoDisc extent(WatchedSubject subject, int side);
  }

  private final Extents join;
  private final PositionBounds bounds;

  /** For each side (relation) of the join: its subjects' discs, and the other side's points. */
  private final List<ProximityIndex<WatchedSubject>> indexes =
      List.of(new ProximityIndex<>(), new ProximityIndex<>());

  private final List<Map<WatchedSubject, Entry>> entries =
      List.of(new HashMap<>(), new HashMap<>());

  UncertainPositionIndex(Extents join, SubjectValueLayout layout) {
    this.join = join;
    bounds = new PositionBounds(layout);
  }

  /** Reindexes the subject. {@code drifts} adds the distance that it may have moved unseen. */
  void reindex(WatchedSubject subject, boolean drifts) {
    for (int side = 0; side < 2; side++) {
      GeoDisc extent = join.extent(subject, side);
      if (extent == null) {
        remove(subject, side);
        continue;
      }
      GeoDisc known = bounds.disc(subject, join.slot(side));
      // If an agent withholds the position, its disc need not be centred on the last known one.
      double offset = known == null ? 0 : known.centre().distanceTo(extent.centre());
      double error = bounds.error(subject, join.slot(side));
      double reach = extent.radius() + offset + error + (drifts ? subject.traits.drift() : 0);
      SuspectPositionJump jump = subject.status.jump();
      if (jump != null && jump.slot() == join.slot(side)) {
        double back = jump.from().distanceTo(extent.centre()) + jump.error(subject.traits);
        reach = Math.max(reach, extent.radius() + back);
      }
      Entry entry = entries.get(side).computeIfAbsent(subject, first -> new Entry());
      entry.dot = indexes.get(1 - side).placeDot(entry.dot, subject, extent.centre());
      if (reach > 0) {
        entry.disc = indexes.get(side).placeDisc(entry.disc, subject, extent.centre(), 2 * reach);
      } else {
        removeDisc(entry, side);
      }
    }
  }

  /** Adds the subjects of the other side that may match this one, possibly with duplicates. */
  void collect(WatchedSubject subject, int side, List<WatchedSubject> found) {
    Entry entry = entries.get(side).get(subject);
    if (entry != null) {
      indexes.get(1 - side).discsOver(entry.dot, found);
      if (entry.disc != SpatialGrid.NONE) {
        indexes.get(side).dotsIn(entry.disc, found);
      }
    }
  }

  private void remove(WatchedSubject subject, int side) {
    Entry entry = entries.get(side).remove(subject);
    if (entry != null) {
      indexes.get(1 - side).removeDot(entry.dot);
      removeDisc(entry, side);
    }
  }

  private void removeDisc(Entry entry, int side) {
    if (entry.disc != SpatialGrid.NONE) {
      indexes.get(side).removeDisc(entry.disc);
      entry.disc = SpatialGrid.NONE;
    }
  }
}
