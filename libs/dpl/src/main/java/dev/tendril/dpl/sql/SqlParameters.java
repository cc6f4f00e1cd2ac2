package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Binds a statement's values, each once. Every method returns a typed placeholder. */
final class SqlParameters {
  private final LifelogSqlSnapshot lifelog;
  private final Map<Object, String> placeholders = new HashMap<>();

  SqlParameters(LifelogSqlSnapshot lifelog) {
    this.lifelog = lifelog;
  }

  String number(double number) {
    return bind(number) + "::DOUBLE";
  }

  String integer(long integer) {
    return bind(integer) + "::BIGINT";
  }

  String value(Expr.Constant constant) {
    Object value = constant.value();
    if (value == null) {
      return SqlValueFormat.typedNull(constant.type());
    }
    if (value instanceof Double number) {
      return number(number);
    }
    if (value instanceof Instant time) {
      return integer(EpochMicros.of(time));
    }
    return value instanceof Boolean ? value.toString() : bind(value) + "::VARCHAR";
  }

  private String bind(Object value) {
    return placeholders.computeIfAbsent(value, lifelog::bind);
  }
}
