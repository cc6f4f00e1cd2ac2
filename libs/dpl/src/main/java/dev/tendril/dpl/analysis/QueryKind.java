package dev.tendril.dpl.analysis;

import dev.tendril.dpl.syntax.SelectAst.Clause;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.model.BadInputException;
import java.util.List;

/** The purpose of a query, which decides the clauses and features that it may use. */
public enum QueryKind {
  ONE_OFF("A one-off query"),
  STANDING("A standing query"),
  VIEW("A view"),
  ROW_FILTER("A filter on rows"),
  ALGORITHM("An algorithm"),
  TASK("A task");

  private final String phrase;

  QueryKind(String phrase) {
    this.phrase = phrase;
  }

  /** Whether this kind of query reads only a single incoming reading (FROM READING). */
  boolean overReading() {
    return this == ALGORITHM || this == TASK;
  }

  void require(Clause clause, TextPosition at) {
    boolean allowed =
        switch (clause) {
          case WITH, WINDOW, DISTINCT, LIMIT, OFFSET -> this == ONE_OFF;
          case GROUP_BY, HAVING -> !overReading();
          case ORDER_BY -> this == ONE_OFF || this == VIEW;
          case EVERY, FOR, CLEAR_AFTER -> this == ONE_OFF || this == STANDING;
        };
    if (clause == Clause.WITH || clause == Clause.WINDOW) {
      requireOneOff(clause.toString(), at);
    }
    if (!allowed) {
      throw refuse(clause.toString(), at);
    }
  }

  /** Throws an error about the feature unless this is one of the listed kinds of query. */
  void require(String feature, TextPosition at, QueryKind... uses) {
    if (!List.of(uses).contains(this)) {
      throw refuse(feature, at);
    }
  }

  void requireOneOff(String feature, TextPosition at) {
    require(feature + ". Only a one-off query can", at, ONE_OFF);
  }

  BadInputException demandReading(TextPosition at) {
    return at.error("%s sees only the reading in hand. Write FROM READING.".formatted(phrase));
  }

  BadInputException refuse(String feature, TextPosition at) {
    return at.error("%s cannot use %s.".formatted(phrase, feature));
  }
}
