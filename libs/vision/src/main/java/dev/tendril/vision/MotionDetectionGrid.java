package dev.tendril.vision;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ImageRegion;
import dev.tendril.model.ImageRegion.Corner;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.function.ToDoubleFunction;

/** An image's brightness on a coarse grid, for detecting motion. Averaging removes sensor noise. */
public final class MotionDetectionGrid {
  /** Maximum number of cells along the image's longer side. */
  private static final int CELLS = 320;

  /** A cell has changed if its brightness (0 to 255) differs by more than this, plus FLICKER. */
  private static final double NOISE = 8;

  /** Extra tolerance for a change, as a fraction of the cell's brightness. */
  private static final double FLICKER = 0.1;

  /** This many changed cells count as motion in any region. It is about a distant person's size. */
  private static final int ENOUGH_CELLS = 12;

  /** In a small region, this fraction of changed cells counts as motion. */
  private static final double ENOUGH_SHARE = 0.05;

  private final int width;
  private final int height;
  private final int cell;
  private final int columns;
  private final int[] levels;

  public MotionDetectionGrid(DecodedImage picture) {
    width = picture.width();
    height = picture.height();
    cell = Math.max(2, (Math.max(width, height) + CELLS - 1) / CELLS);
    columns = (width + cell - 1) / cell;
    levels = new int[columns * ((height + cell - 1) / cell)];
    for (int at = 0; at < levels.length; at++) {
      int sum = 0;
      for (int y = at / columns * cell, bottom = y + cell; y < bottom; y++) {
        for (int x = at % columns * cell, right = x + cell; x < right; x++) {
          int rgb = picture.rgb(x, y);
          sum += 3 * (rgb >> 16) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff);
        }
      }
      levels[at] = sum / (10 * cell * cell);
    }
  }

  public boolean sameSizeAs(MotionDetectionGrid other) {
    return width == other.width && height == other.height;
  }

  /** Finds the cells that differ from those of an earlier image of the same size. */
  public ChangedCells since(MotionDetectionGrid earlier) {
    // Factor out the median brightness ratio, so that a cloud or a new exposure is not motion.
    double[] ratios = new double[(levels.length + 6) / 7];
    Arrays.setAll(ratios, i -> (levels[7 * i] + 1.0) / (earlier.levels[7 * i] + 1.0));
    Arrays.sort(ratios);
    double light = ratios[ratios.length / 2];
    boolean[] changed = new boolean[levels.length];
    for (int at = 0; at < levels.length; at++) {
      double expected = Math.min(255, earlier.levels[at] * light);
      double allowed = NOISE + FLICKER * Math.max(expected, levels[at]);
      // An overexposed cell hid its true brightness, so being brighter than expected is no change.
      boolean burnt = earlier.levels[at] > 250 && levels[at] > expected;
      changed[at] = !burnt && Math.abs(levels[at] - expected) > allowed;
    }
    return new ChangedCells(changed);
  }

  /** The grid cells in which two images differ. */
  public final class ChangedCells {
    private final boolean[] changed;

    private ChangedCells(boolean[] changed) {
      this.changed = changed;
    }

    /**
     * Whether something moved in the region.
     *
     * @throws BadInputException if the region is too small or outside the image
     */
    public boolean in(ImageRegion region) {
      DoubleSummaryStatistics xs = extent(region, Corner::x);
      DoubleSummaryStatistics ys = extent(region, Corner::y);
      int cells = 0;
      int moved = 0;
      for (int row = first(ys); row * cell < Math.min(height, ys.getMax()); row++) {
        for (int column = first(xs); column * cell < Math.min(width, xs.getMax()); column++) {
          if (region.contains((column + 0.5) * cell, (row + 0.5) * cell)) {
            cells++;
            moved += changed[row * columns + column] ? 1 : 0;
          }
        }
      }
      if (cells == 0) {
        throw new BadInputException(
            "The region is too small, or lies outside the picture of %d x %d pixels."
                .formatted(width, height));
      }
      return moved >= Math.min(ENOUGH_CELLS, ENOUGH_SHARE * cells);
    }

    private int first(DoubleSummaryStatistics extent) {
      return Math.max(0, (int) (extent.getMin() / cell));
    }

    private static DoubleSummaryStatistics extent(
        ImageRegion region, ToDoubleFunction<Corner> axis) {
      return region.corners().stream().mapToDouble(axis).summaryStatistics();
    }
  }
}
