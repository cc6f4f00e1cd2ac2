package dev.tendril.bench.proximity;

import dev.tendril.bench.proximity.Site.Move;
import java.util.List;

/** One side of the comparison. */
interface Contender {
  /** A worker and a crane came within range, or left it, by the move of this number. */
  record Crossing(long move, int worker, int crane, boolean enter) {}

  /** Puts moves into its own form. Only running the result is timed. */
  Runnable prepare(List<Move> moves);

  /** What it has found since the last call. */
  List<Crossing> takeCrossings();
}
