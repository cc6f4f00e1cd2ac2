package dev.tendril.dpl.standing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spots in a hash table of cubes. Space is cut up rather than latitude and longitude, so the poles
 * and the 180th meridian are places like any other.
 */
final class Grid<T> {
  /** In metres. Each axis of the globe then fits well within 21 bits of a cell's number. */
  static final int SMALLEST_EDGE = 16;

  /** A place in metres from the centre of the earth, and a link in its cell's chain. */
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

    /** Reads both of its ends, which may lie in two lines of the cache. */
    long touch() {
      return (long) x + (next == null ? 0 : 1);
    }

    void leaveGrid() {
      if (grid != null) {
        grid.unlink(this);
        grid = null;
      }
    }
  }

  private final double cellsPerMetre;
  private final Cells<Spot<T>> chains = new Cells<>();

  Grid(double edge) {
    cellsPerMetre = 1 / edge;
  }

  boolean isEmpty() {
    return chains.isEmpty();
  }

  /** Files the spot under its present coordinates, wherever it was before. */
  void put(Spot<T> spot) {
    long cell = cell(step(spot.x), step(spot.y), step(spot.z));
    if (spot.grid != this || spot.cell != cell) {
      spot.leaveGrid();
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
          for (Spot<T> spot = chains.get(cell(x, y, z)); spot != null; spot = spot.next) {
            if (meet(centre, spot)) {
              found.add(spot.owner);
            }
          }
        }
      }
    }
  }

  private static boolean meet(Spot<?> one, Spot<?> other) {
    double x = one.x - other.x;
    double y = one.y - other.y;
    double z = one.z - other.z;
    double reach = one.reach + other.reach;
    return x * x + y * y + z * z <= reach * reach;
  }

  private void link(Spot<T> spot) {
    Spot<T> first = chains.get(spot.cell);
    spot.previous = null;
    spot.next = first;
    if (first != null) {
      first.previous = spot;
    }
    chains.put(spot.cell, spot);
  }

  private void unlink(Spot<T> spot) {
    if (spot.previous != null) {
      spot.previous.next = spot.next;
    } else if (spot.next != null) {
      chains.put(spot.cell, spot.next);
    } else {
      chains.remove(spot.cell);
    }
    if (spot.next != null) {
      spot.next.previous = spot.previous;
    }
  }

  private int step(double metres) {
    return (int) Math.floor(metres * cellsPerMetre);
  }

  private static long cell(int x, int y, int z) {
    return (1L << 62) + ((long) x << 42) + ((long) y << 21) + z;
  }
}
