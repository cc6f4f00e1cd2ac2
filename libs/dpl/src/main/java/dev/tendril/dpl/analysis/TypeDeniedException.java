package dev.tendril.dpl.analysis;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.model.BadInputException;
import java.util.Objects;

/** A query names a type outside the caller's grants. The message hides whether the type exists. */
public final class TypeDeniedException extends BadInputException {
  TypeDeniedException(Identifier name) {
    this(
        "This key may not read '%s'. It can query its granted types and Self, and use its services."
            .formatted(name),
        name);
  }

  TypeDeniedException(String message, Identifier name) {
    super(message, (long) name.at().line(), name.at().column());
  }

  public ApiException toApiException() {
    return ApiException.forbidden(getMessage())
        .with("line", Objects.requireNonNull(line()))
        .with("column", Objects.requireNonNull(column()));
  }
}
