package dev.tendril.dpl.sql;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The list of an inner SELECT that names values, so that each is evaluated once for a row. */
final class InputColumns {
  private final Map<String, String> names = new LinkedHashMap<>();

  /** Selects the value unless it is selected already, and returns its column's name. */
  String name(String value) {
    return names.computeIfAbsent(value, absent -> "i" + names.size());
  }

  List<String> names(List<String> values) {
    return values.stream().map(this::name).toList();
  }

  /** The SELECT, given its FROM and WHERE clauses. */
  String select(String rows) {
    List<String> columns = new ArrayList<>();
    names.forEach((value, name) -> columns.add(value + " AS " + name));
    return "SELECT %s %s".formatted(SqlValueFormat.selectList(columns), rows);
  }
}
