package dev.tendril.results;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.eval.JsonMembers;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.ValueKind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A column of a query's or a view's rows. Its values have the Java class that its type names. */
public record ResultColumn(String name, DplType type) {
  public static List<ResultColumn> of(QueryPlan plan) {
    return plan.outputs().stream()
        .map(output -> new ResultColumn(output.name(), output.value().type()))
        .toList();
  }

  /** The kind of item that holds such values. */
  public ValueKind kind() {
    if (type.numeric()) {
      return ValueKind.NUMBER;
    }
    return switch (type) {
      case TEXT -> ValueKind.TEXT;
      case BOOLEAN -> ValueKind.BOOLEAN;
      case TIME -> ValueKind.TIME;
      case POINT -> ValueKind.POINT;
      default -> ValueKind.JSON;
    };
  }

  /** This column's value in a row that was parsed from JSON. */
  public @Nullable Object valueIn(Map<String, Object> row) {
    Object json = row.get(name);
    return json == null ? null : DplValueConverter.narrow(type, JsonMembers.value(json));
  }
}
