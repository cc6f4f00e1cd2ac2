package dev.tendril.dpl.standing;

import java.util.ArrayList;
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
      return Double.doubleToRawLongBits(x) + cell + (next == null ? 0 : 1);
    }

    void leaveGrid() {
      if (grid != null) {
        grid.unlink(this);
        grid = null;
      }
    }
  }

  /** The cells that coming searches will look into; see {@link LookAhead}. */
  static final class Probes<T> {
    private final long[] cells;
    private final List<Grid<T>> grids = new ArrayList<>();
    private final @Nullable Object[] spots;

    Probes(int searches) {
      cells = new long[searches * 8];
      spots = new Object[cells.length];
    }

    void addAround(Spot<T> spot) {
      Grid<T> grid = spot.grid == null ? null : spot.grid.opposite;
      if (grid == null) {
        return;
      }
      double radius = spot.reach + grid.longestReach;
      int lastX = grid.step(spot.x + radius);
      int lastY = grid.step(spot.y + radius);
      int lastZ = grid.step(spot.z + radius);
      for (int x = grid.step(spot.x - radius); x <= lastX; x++) {
        for (int y = grid.step(spot.y - radius); y <= lastY; y++) {
          for (int z = grid.step(spot.z - radius); z <= lastZ && grids.size() < cells.length; z++) {
            cells[grids.size()] = Cells.number(x, y, z);
            grids.add(grid);
          }
        }
      }
    }

    /** Reads the cells, and their chains up to this depth. */
    long fetch(int depth) {
      long sum = 0;
      for (int i = 0; i < grids.size(); i++) {
        sum += grids.get(i).chains.touch(cells[i]);
      }
      // Held as objects: a cast would make this loop wait for each of them.
      int count = 0;
      for (int i = 0; i < grids.size(); i++) {
        spots[count] = grids.get(i).chains.get(cells[i]);
        count += spots[count] == null ? 0 : 1;
      }
      grids.clear();
      for (int step = 0; step < depth; step++) {
        for (int i = 0; i < count; i++) {
          sum += spots[i] instanceof Spot<?> spot ? spot.touch() : 0;
        }
        int longer = 0;
        for (int i = 0; i < count; i++) {
          spots[longer] = spots[i] instanceof Spot<?> spot ? spot.next : null;
          longer += spots[longer] == null ? 0 : 1;
        }
        count = longer;
      }
      return sum;
    }
  }

  /** The grid that its spots are searched against. */
  @Nullable Grid<T> opposite;

  private double longestReach;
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
    longestReach = Math.max(longestReach, spot.reach);
    long cell = Cells.number(step(spot.x), step(spot.y), step(spot.z));
    if (spot.grid != this || spot.cell != cell) {
      spot.leaveGrid();
      spot.grid = this;
      spot.cell = cell;
      link(spot);
    }
  }

  /** Adds the owners of the spots that reach the centre, or that it reaches. */
  void collect(Spot<T> centre, List<T> found) {
    double radius = centre.reach + longestReach;
    int lastX = step(centre.x + radius);
    int lastY = step(centre.y + radius);
    int lastZ = step(centre.z + radius);
    for (int x = step(centre.x - radius); x <= lastX; x++) {
      for (int y = step(centre.y - radius); y <= lastY; y++) {
        for (int z = step(centre.z - radius); z <= lastZ; z++) {
          for (Spot<T> spot = chains.get(Cells.number(x, y, z)); spot != null; spot = spot.next) {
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
}
