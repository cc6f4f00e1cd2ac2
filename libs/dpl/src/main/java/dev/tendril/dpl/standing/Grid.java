package dev.tendril.dpl.standing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spots in a hash table of cubes. Space is cut up rather than latitude and longitude, so the poles
 * and the 180th meridian are places like any other.
 */
final class Grid<T> {
  /** The smallest cube for which each axis of the globe fits in 21 bits of a cell's number. */
  static final int SMALLEST_EDGE = 8;

  /** A place in metres from the centre of the earth, and a link in its bucket's chain. */
  static final class Spot<T> {
    final T owner;
    double x;
    double y;
    double z;
    double reach;

    /** The same place in another grid. */
    @Nullable Spot<T> twin;

    private long cell;
    private @Nullable Grid<T> grid;
    private @Nullable Spot<T> previous;
    private @Nullable Spot<T> next;

    Spot(T owner) {
      this.owner = owner;
    }

    void leaveGrid() {
      if (grid != null) {
        grid.unlink(this);
        grid.size--;
        grid = null;
      }
    }
  }

  private final double cellsPerMetre;
  private @Nullable Spot<T>[] buckets = buckets(16);
  private int size;

  Grid(double edge) {
    cellsPerMetre = 1 / edge;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Files the spot under its present coordinates, wherever it was before. */
  void put(Spot<T> spot) {
    long cell = cell(step(spot.x), step(spot.y), step(spot.z));
    if (spot.grid != this || spot.cell != cell) {
      spot.leaveGrid();
      if (++size > buckets.length / 2) {
        grow();
      }
      spot.grid = this;
      spot.cell = cell;
      link(spot);
    }
  }

  /**
   * Adds the owners of the spots that reach the centre or that it reaches.
   *
   * @param radius the longest such reach
   */
  void collect(Spot<T> centre, double radius, List<T> found) {
    int lastX = step(centre.x + radius);
    int lastY = step(centre.y + radius);
    int lastZ = step(centre.z + radius);
    for (int x = step(centre.x - radius); x <= lastX; x++) {
      for (int y = step(centre.y - radius); y <= lastY; y++) {
        for (int z = step(centre.z - radius); z <= lastZ; z++) {
          long cell = cell(x, y, z);
          for (Spot<T> spot = buckets[bucket(cell)]; spot != null; spot = spot.next) {
            if (spot.cell == cell && touch(centre, spot)) {
              found.add(spot.owner);
            }
          }
        }
      }
    }
  }

  private static boolean touch(Spot<?> one, Spot<?> other) {
    double x = one.x - other.x;
    double y = one.y - other.y;
    double z = one.z - other.z;
    double reach = one.reach + other.reach;
    return x * x + y * y + z * z <= reach * reach;
  }

  private void link(Spot<T> spot) {
    int bucket = bucket(spot.cell);
    Spot<T> first = buckets[bucket];
    spot.previous = null;
    spot.next = first;
    if (first != null) {
      first.previous = spot;
    }
    buckets[bucket] = spot;
  }

  private void unlink(Spot<T> spot) {
    if (spot.previous == null) {
      buckets[bucket(spot.cell)] = spot.next;
    } else {
      spot.previous.next = spot.next;
    }
    if (spot.next != null) {
      spot.next.previous = spot.previous;
    }
  }

  private void grow() {
    @Nullable Spot<T>[] old = buckets;
    buckets = buckets(old.length * 2);
    for (Spot<T> first : old) {
      for (Spot<T> spot = first; spot != null; ) {
        Spot<T> next = spot.next;
        link(spot);
        spot = next;
      }
    }
  }

  private int step(double metres) {
    return (int) Math.floor(metres * cellsPerMetre);
  }

  private static long cell(int x, int y, int z) {
    return ((long) x << 42) + ((long) y << 21) + z;
  }

  private int bucket(long cell) {
    // Fibonacci hashing: the top bits of the product depend on all three axes.
    return (int) ((cell * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(buckets.length - 1L));
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static <T> @Nullable Spot<T>[] buckets(int count) {
    return new Spot[count];
  }
}
