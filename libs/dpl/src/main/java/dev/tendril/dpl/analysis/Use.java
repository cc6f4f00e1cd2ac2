package dev.tendril.dpl.analysis;

import dev.tendril.dpl.syntax.Place;
import dev.tendril.dpl.syntax.Select.Clause;
import dev.tendril.model.Invalid;
import java.util.List;

/** What a query is for, which decides what it may contain. */
public enum Use {
  ONE_OFF("A one-off query"),
  STANDING("A standing query"),
  VIEW("A view"),
  ALGORITHM("An algorithm"),
  TASK("A task");

  private final String phrase;

  Use(String phrase) {
    this.phrase = phrase;
  }

  /** Whether it sees nothing but the reading in hand. */
  boolean overReading() {
    return this == ALGORITHM || this == TASK;
  }

  boolean allows(Clause clause) {
    return switch (clause) {
      case DISTINCT, LIMIT, OFFSET -> this == ONE_OFF;
      case GROUP_BY, HAVING, ORDER_BY -> this == ONE_OFF || this == VIEW;
      case EVERY, FOR, CLEAR_AFTER -> this == ONE_OFF || this == STANDING;
    };
  }

  /** Refuses a feature unless this is one of the uses that have it. */
  void require(String feature, Place at, Use... uses) {
    if (!List.of(uses).contains(this)) {
      throw refuse(feature, at);
    }
  }

  Invalid demandReading(Place at) {
    return at.error("%s sees only the reading in hand. Write FROM READING.".formatted(phrase));
  }

  Invalid refuse(String feature, Place at) {
    return at.error("%s cannot use %s.".formatted(phrase, feature));
  }
}
