package dev.tendril.xpath.gathering;

import dev.tendril.xpath.language.Scope;
import dev.tendril.xpath.tree.Branch;
import dev.tendril.xpath.tree.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The answers to earlier subqueries. Each serves any part of its region, and any narrower filter.
 */
final class Cache {
  /** One answer. Two are the same only if they are one object. */
  static final class Piece {
    final Subquery asked;
    final Instant at;
    final Branch tree;
    private final long weight;

    Piece(Subquery asked, Instant at, List<Subject> subjects) {
      this.asked = asked;
      this.at = at;
      tree = Branch.of(subjects);
      // The floor bounds the number of pieces, all of which a look-up goes through.
      weight = Math.max(Subject.weight(subjects), CAPACITY / 1_000);
    }
  }

  /** In units of {@link Subject#weight()}. */
  static final int CAPACITY = 250_000;

  private static final Duration KEPT = Duration.ofHours(1);

  /** The newest first. */
  private final Deque<Piece> pieces = new ArrayDeque<>();

  private long revisedAt;

  Cache(long number) {
    revisedAt = number;
  }

  /** Those that are young enough and have something of the scope, the newest first. */
  synchronized List<Piece> find(Scope scope, Instant notBefore) {
    return pieces.stream()
        .filter(piece -> !piece.at.isBefore(notBefore))
        .filter(piece -> scope.filter().containsAll(piece.asked.filter()))
        .filter(
            piece ->
                piece.asked.region().contains(scope.place())
                    || scope.place().contains(piece.asked.region().place()))
        .toList();
  }

  /** An answer from before the last revision, which may have been on its way, is not kept. */
  synchronized void put(Piece piece, long number) {
    if (number < revisedAt) {
      return;
    }
    pieces.removeIf(old -> old.asked.equals(piece.asked));
    pieces.addFirst(piece);
    long weight = pieces.stream().mapToLong(each -> each.weight).sum();
    while (weight > CAPACITY) {
      weight -= pieces.removeLast().weight;
    }
  }

  /** Forgets everything: no age that a query allows may bring back what was erased. */
  synchronized void revised(long number) {
    revisedAt = number;
    pieces.clear();
  }

  synchronized void expire(Instant now) {
    pieces.removeIf(piece -> piece.at.isBefore(now.minus(KEPT)));
  }
}
