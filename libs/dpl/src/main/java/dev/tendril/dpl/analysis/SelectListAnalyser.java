package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Expands {@code *} in the SELECT list and gives each output column a unique name. */
final class SelectListAnalyser {
  /** A result column. {@code qualified} is its name if names clash; null if AS named it. */
  record Column(String name, @Nullable String qualified, ExprWithPosition value, boolean starred) {}

  private SelectListAnalyser() {}

  static List<Column> of(
      SelectAst select, RelationScope scope, ExprAnalyser expressions, QueryKind use) {
    List<Column> columns = new ArrayList<>();
    for (SelectAst.Item item : select.items()) {
      if (item instanceof SelectAst.Value value) {
        add(columns, column(value, expressions.typed(value.value(), NameScope.in(scope))));
      } else if (!use.overReading()) {
        columns.addAll(star((SelectAst.Star) item, scope));
      } else if (item instanceof SelectAst.Star star && star.qualifier() != null) {
        scope.source(star.qualifier());
      }
      if (columns.size() > ItemLimits.COLUMNS) {
        throw columns
            .get(ItemLimits.COLUMNS)
            .value()
            .error("A query can have at most %d columns.".formatted(ItemLimits.COLUMNS));
      }
    }
    if (columns.isEmpty() && !use.overReading()) {
      throw select.from().get(0).error("EXCEPT leaves no column.");
    }
    return distinguish(columns);
  }

  private static Column column(SelectAst.Value item, ExprWithPosition value) {
    if (value.type().argumentOnly() && value.type() != DplType.FRAME) {
      throw value.error("A column cannot be %s.".formatted(value.type().description()));
    }
    Identifier alias = item.alias();
    if (alias != null) {
      String name = alias.at().locate(() -> NameRules.label("A column's name", alias.text()));
      return new Column(name, null, value, false);
    }
    return new Column(ownName(item), item.text(), value, false);
  }

  /** The last name of {@code a.b.c}, or else the value as it is written. */
  private static String ownName(SelectAst.Value item) {
    if (item.value() instanceof SyntaxNode.Member member
        && member.dotted()
        && member.key() instanceof SyntaxNode.Literal key) {
      return String.valueOf(key.value());
    }
    return item.value() instanceof SyntaxNode.Name read ? read.name().text() : item.text();
  }

  /** Adds a column. An alias replaces the same-named column that came from {@code *}. */
  private static void add(List<Column> columns, Column column) {
    for (int i = 0; i < columns.size(); i++) {
      Column other = columns.get(i);
      if (other.starred()
          && other.name().equalsIgnoreCase(column.name())
          && (column.qualified() == null || other.value().expr().equals(column.value().expr()))) {
        columns.set(i, column);
        return;
      }
    }
    columns.add(column);
  }

  private static List<Column> star(SelectAst.Star star, RelationScope scope) {
    List<RelationFieldTracker> sources =
        star.qualifier() == null ? scope.sources() : List.of(scope.source(star.qualifier()));
    for (Identifier name : star.except()) {
      if (sources.stream()
          .noneMatch(source -> source.acceptsAnyName() || source.offers(name.text()))) {
        throw sources.get(0).unknownProperty(name);
      }
    }
    List<Column> columns = new ArrayList<>();
    for (RelationFieldTracker source : sources) {
      for (String name : source.starColumns()) {
        if (star.except().stream().noneMatch(left -> left.is(name))) {
          ExprWithPosition value = new ExprWithPosition(source.column(name), star.at());
          columns.add(new Column(name, source.alias() + "." + name, value, true));
        }
      }
    }
    return columns;
  }

  /** Qualifies clashing names, as in {@code a.id, b.id}, because result rows are JSON objects. */
  private static List<Column> distinguish(List<Column> columns) {
    Map<String, Integer> uses = new HashMap<>();
    columns.forEach(column -> uses.merge(NameRules.fold(column.name()), 1, Integer::sum));
    Set<String> taken = new HashSet<>();
    List<Column> named = new ArrayList<>();
    for (Column column : columns) {
      boolean shared = uses.getOrDefault(NameRules.fold(column.name()), 0) > 1;
      String name = shared && column.qualified() != null ? column.qualified() : column.name();
      if (!taken.add(NameRules.fold(name))) {
        String shown = NameRules.excerpt(name);
        throw column.value().error("Two columns are called '" + shown + "'. Rename one with AS.");
      }
      named.add(new Column(name, column.qualified(), column.value(), column.starred()));
    }
    return named;
  }
}
