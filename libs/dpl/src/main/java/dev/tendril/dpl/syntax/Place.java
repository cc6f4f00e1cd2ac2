package dev.tendril.dpl.syntax;

import dev.tendril.model.Invalid;
import java.util.function.Supplier;

/** Where something starts in the text, counting from 1. */
public record Place(int line, int column) {
  public Invalid error(String message) {
    return new Invalid(message, (long) line, column);
  }

  /** Runs a check that knows no place, and gives its error this one. */
  public <T> T locate(Supplier<T> check) {
    try {
      return check.get();
    } catch (Invalid e) {
      throw error(e.getMessage());
    }
  }
}
