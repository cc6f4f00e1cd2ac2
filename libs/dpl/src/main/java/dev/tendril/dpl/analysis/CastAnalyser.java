package dev.tendril.dpl.analysis;

import static dev.tendril.dpl.plan.DplType.NUMBER;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.model.NameRules;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Type-checks CAST and builds its expression. */
final class CastAnalyser {
  private CastAnalyser() {}

  static Expr cast(List<ExprWithPosition> value, Identifier target) {
    return switch (NameRules.fold(target.text())) {
      case "integer", "int", "bigint" -> {
        Expr digits = new Expr.Constant(0.0, NUMBER);
        yield new Expr.Call(DplOp.ROUND, List.of(cast(value, NUMBER), digits), NUMBER);
      }
      case "number", "numeric", "double", "float", "real", "decimal" -> cast(value, NUMBER);
      case "text", "varchar" -> cast(value, DplType.TEXT);
      case "boolean" -> cast(value, DplType.BOOLEAN);
      case "time", "timestamp" -> cast(value, DplType.TIME);
      case "distance" -> cast(value, DplType.DISTANCE);
      case "duration" -> cast(value, DplType.DURATION);
      default ->
          throw target.error(
              "Cannot cast to '%s'. Use number, integer, text, boolean, time, distance or duration."
                  .formatted(target));
    };
  }

  /** Casts a value, given as one expression for each type it may have. The first success wins. */
  static Expr cast(List<ExprWithPosition> value, DplType to) {
    List<Expr> converted =
        value.stream()
            .filter(each -> converts(each.type(), to))
            // Tries text first, or "007" would be read as a number and come out as "7".
            .sorted(Comparator.comparing(each -> each.type() != DplType.TEXT))
            .map(each -> cast(each, to))
            .toList();
    return switch (converted.size()) {
      case 0 -> cast(value.get(0), to);
      case 1 -> converted.get(0);
      default -> new Expr.Call(DplOp.COALESCE, converted, to);
    };
  }

  private static Expr cast(ExprWithPosition value, DplType to) {
    DplType from = value.type();
    if (from == to) {
      return value.expr();
    }
    if (value.expr() instanceof Expr.Constant constant) {
      if (constant.value() == null) {
        return new Expr.Constant(null, to);
      }
      if (to == DplType.TIME && constant.value() instanceof String text) {
        return new Expr.Constant(value.at().locate(() -> DplTimeRules.parseLiteral(text)), to);
      }
    }
    if (!converts(from, to)) {
      throw value.error("Cannot turn %s into %s.".formatted(from.description(), to.description()));
    }
    return new Expr.Call(DplOp.CAST, List.of(value.expr()), to);
  }

  private static boolean converts(DplType from, DplType to) {
    Set<DplType> pair = EnumSet.of(from, to);
    return from.ordered()
        && !pair.equals(Set.of(DplType.TIME, DplType.BOOLEAN))
        && !pair.equals(Set.of(DplType.DISTANCE, DplType.DURATION));
  }
}
