package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.BadInputException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Evaluates the parts of an expression that read no row, such as {@code NOW() - :age}. */
final class ConstantFolder {
  /** Limits the constant texts in all, since each {@code :long || 'x'} makes another. */
  private static final int MOST_CHARACTERS = 10_000_000;

  private final @Nullable Object[] arguments;
  private final Instant now;
  private final Map<String, String> texts = new HashMap<>();
  private long characters;

  ConstantFolder(@Nullable Object[] arguments, Instant now) {
    this.arguments = arguments;
    this.now = now;
  }

  Instant now() {
    return now;
  }

  /** The duration or row count of a clause, already validated when parameters were bound. */
  double amount(Expr clause) {
    return (Double) Objects.requireNonNull(ParameterBinder.fixed(clause, arguments));
  }

  /** The expression with a constant in place of each such part. It does not enter EXISTS. */
  Expr fold(Expr expr) {
    if (expr.type() == DplType.ANY) {
      // In SQL every property has a known type, so an untyped expression can only be NULL.
      return new Expr.Constant(null, DplType.ANY);
    }
    if (expr.fixed()) {
      Object value = ParameterBinder.fixed(expr, arguments);
      return new Expr.Constant(value instanceof String text ? counted(text) : value, expr.type());
    }
    if (!(expr instanceof Expr.Call call)) {
      return expr;
    }
    if (call.op() == DplOp.NOW) {
      return new Expr.Constant(now, DplType.TIME);
    }
    Expr.Call simpler = call.mapArguments(this::fold);
    return simpler.fixed() ? fold(simpler) : simpler;
  }

  private String counted(String text) {
    String known = texts.putIfAbsent(text, text);
    if (known != null) {
      return known;
    }
    characters += text.length();
    if (characters > MOST_CHARACTERS) {
      throw new BadInputException(
          "The query repeats long values too often: in all they pass 10 MB.");
    }
    return text;
  }
}
