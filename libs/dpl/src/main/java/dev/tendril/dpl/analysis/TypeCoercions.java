package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts an expression to the type that its context needs, and numbers the parameters. */
final class TypeCoercions {
  private final AnalysisContext context;
  private final RelationResolver sources;
  private final List<Expr.Parameter> parameters = new ArrayList<>();

  TypeCoercions(AnalysisContext context, RelationResolver sources) {
    this.sources = sources;
    this.context = context;
  }

  List<Expr.Parameter> parameters() {
    return List.copyOf(parameters);
  }

  Expr parameter(SyntaxNode.Parameter node) {
    for (Map.Entry<String, DplType> known : context.parameters().entrySet()) {
      if (known.getKey().equalsIgnoreCase(node.name())) {
        return parameter(known.getKey(), known.getValue());
      }
    }
    String hint = SpellingSuggester.hint(node.name(), context.parameters().keySet());
    String advice = hint.isEmpty() ? " Add it to params." : hint;
    throw node.error("There is no parameter '" + NameRules.excerpt(node.name()) + "'." + advice);
  }

  /** Coerces the value or throws. {@code what} names the clause or function, for the error. */
  Expr to(DplType type, ExprWithPosition given, String what) {
    ExprWithPosition value = type == DplType.JSON ? given : sources.asKind(type, given);
    Expr fitted = fit(type, value);
    if (fitted == null) {
      String found =
          switch (type) {
            case POLYGON -> "as text in quotes, a parameter or a property";
            case ZONE -> "as text in quotes or a parameter";
            case FRAME -> "which is written: frame";
            case REGION -> "as region, a parameter or text such as '[[0, 0], [90, 0], [90, 70]]'";
            default -> "but this is " + value.type().description();
          };
      throw value.error("%s needs %s, %s.".formatted(what, type.description(), found));
    }
    return fitted;
  }

  /** Casts to text. A parameter such as "3M" stays as sent, even if guessed to be 3 metres. */
  Expr text(ExprWithPosition value) {
    DplType type = value.type();
    boolean sentAsText =
        type == DplType.DISTANCE || type == DplType.DURATION || type == DplType.TIME;
    return sentAsText && context.guessed() && value.expr() instanceof Expr.Parameter parameter
        ? parameter(parameter.name(), DplType.TEXT)
        : CastAnalyser.cast(sources.asEachKind(value), DplType.TEXT);
  }

  /** Whether the value is a property stored with several types, mainly as number or text. */
  boolean mixesNumbersOrText(ExprWithPosition value) {
    List<DplType> types = sources.mixedTypes(value);
    return !types.isEmpty() && (types.get(0) == DplType.NUMBER || types.get(0) == DplType.TEXT);
  }

  /** Keeps a number, distance or duration as it is, and coerces anything else to a number. */
  Expr numeric(ExprWithPosition value, String what) {
    return value.type().numeric() ? value.expr() : to(DplType.NUMBER, value, what);
  }

  /** Finds the common type of the values. {@code verb} names the operation, for the error. */
  DplType common(List<ExprWithPosition> given, String verb) {
    DplType wanted =
        given.stream()
            .filter(value -> sources.mixedTypes(value).isEmpty())
            .map(ExprWithPosition::type)
            .filter(type -> type != DplType.ANY)
            .findFirst()
            .orElse(DplType.ANY);
    boolean undecided = wanted == DplType.ANY && !given.isEmpty();
    DplType shared = undecided ? sources.asKind(wanted, given.get(0)).type() : wanted;
    List<ExprWithPosition> values =
        given.stream().map(value -> sources.asKind(shared, value)).toList();
    DplType common = DplType.ANY;
    // Literals and guessed parameters go last, so that they adapt to the other values' type.
    for (ExprWithPosition value :
        values.stream().sorted(Comparator.comparing(this::hasFlexibleType)).toList()) {
      DplType type = value.type();
      if (common == DplType.ANY || (common == DplType.NUMBER && type.numeric())) {
        common = type;
      } else if (fit(common, value) == null) {
        boolean unquoted = common == DplType.TEXT && value.expr() instanceof Expr.Constant;
        String types = common.description() + " with " + type.description();
        String advice = unquoted ? " Put it in single quotes." : "";
        throw value.error("Cannot %s %s.%s".formatted(verb, types, advice));
      }
    }
    return common;
  }

  /** The type of a choice between the values. Members of JSON stay JSON, so that none is lost. */
  DplType commonResult(List<ExprWithPosition> given) {
    boolean members =
        given.stream()
                .anyMatch(value -> value.expr().uses(DplOp.MEMBER) && value.type() == DplType.JSON)
            && given.stream()
                .allMatch(value -> value.type() == DplType.JSON || value.type() == DplType.ANY);
    return members ? DplType.JSON : common(given, "mix");
  }

  private boolean hasFlexibleType(ExprWithPosition value) {
    return value.expr() instanceof Expr.Constant
        || (value.expr() instanceof Expr.Parameter && context.guessed());
  }

  private @Nullable Expr fit(DplType type, ExprWithPosition value) {
    Expr expr = value.expr();
    if (expr.type() == type || (expr.type() == DplType.NUMBER && type.numeric())) {
      return expr;
    }
    if (expr instanceof Expr.Parameter parameter && context.guessed()) {
      return parameter(parameter.name(), type);
    }
    if (expr instanceof Expr.Constant constant) {
      if (constant.value() == null) {
        return new Expr.Constant(null, type);
      }
      boolean written = type == DplType.TIME || (type.argumentOnly() && type != DplType.FRAME);
      return written && constant.value() instanceof String text
          ? new Expr.Constant(value.at().locate(() -> ParameterBinder.read(type, text)), type)
          : null;
    }
    if (expr.type() != DplType.ANY || (type.argumentOnly() && type != DplType.REGION)) {
      return null;
    }
    return expr instanceof Expr.Column column
            && sources.field(column).origin() != PlanRelation.FieldOrigin.OUTPUT
        ? new Expr.Column(column.relation(), column.slot(), type)
        : new Expr.Call(DplOp.NARROW, List.of(expr), type);
  }

  private Expr.Parameter parameter(String name, DplType type) {
    for (Expr.Parameter known : parameters) {
      if (known.name().equals(name) && known.type() == type) {
        return known;
      }
    }
    Expr.Parameter parameter = new Expr.Parameter(parameters.size(), name, type);
    parameters.add(parameter);
    return parameter;
  }
}
