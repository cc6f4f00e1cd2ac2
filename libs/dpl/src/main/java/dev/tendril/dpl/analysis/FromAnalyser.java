package dev.tendril.dpl.analysis;

import com.google.common.collect.ImmutableMap;
import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.SyntaxNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Analyses a FROM clause: its relations, and the conditions that join them. */
record FromAnalyser(QueryAnalyser query, ExprAnalyser expressions) {
  /** The relations that take arguments, each with an example of them. */
  private static final ImmutableMap<String, String> FUNCTIONS =
      ImmutableMap.of(
          "HISTORY", "Van",
          "STOPS", "Van",
          "TRIPS", "Van",
          "VISITS", "Van, Depot",
          "EPISODES", "crane-warning",
          "VIEW", "daily-totals");

  /** A FROM clause, with the conditions of its inner joins. */
  record Joined(RelationScope scope, List<QueryPlan.Join> from, List<Expr> conditions) {}

  Joined analyse(SelectAst select, @Nullable RelationScope outer) {
    RelationScope scope = new RelationScope(outer);
    List<QueryPlan.Join> joins = new ArrayList<>();
    List<Expr> conditions = new ArrayList<>();
    for (SelectAst.From from : select.from()) {
      RelationFieldTracker source = open(from, outer);
      scope.add(source, from.at());
      List<Expr> on = expressions.rowConditions(from.on(), NameScope.in(scope), "ON");
      if (from.optional()) {
        String feature = "LEFT JOIN. For subjects with no match, use NOT EXISTS (SELECT ...)";
        query.use.require(feature, from.at(), QueryKind.ONE_OFF);
        joins.add(new QueryPlan.Join(source.index(), true, on));
      } else {
        joins.add(new QueryPlan.Join(source.index(), false, List.of()));
        conditions.addAll(on);
      }
    }
    return new Joined(scope, List.copyOf(joins), conditions);
  }

  private RelationFieldTracker open(SelectAst.From from, @Nullable RelationScope outer) {
    Identifier alias = from.alias();
    if (from.source() instanceof SelectAst.Subquery subquery) {
      String feature = subquery.branches().size() > 1 ? "UNION" : "a subquery in FROM";
      query.use.requireOneOff(feature, from.at());
      return query.subqueries.open(subquery, alias, outer, from.at());
    }
    if (from.source() instanceof SelectAst.TableFunction function) {
      return function(from, function, outer);
    }
    Identifier name = ((SelectAst.Table) from.source()).name();
    RelationScope named = outer == null ? null : outer.declaring(name);
    if (named == null && !query.use.overReading() && !query.sources.isType(name)) {
      refuseBareFunction(name);
    }
    return named == null
        ? query.sources.open(from, name, RowKind.STATE, null)
        : query.subqueries.openNamed(named, alias == null ? name : alias, from.at());
  }

  private static void refuseBareFunction(Identifier name) {
    FUNCTIONS.forEach(
        (function, example) -> {
          if (name.is(function)) {
            throw name.error(
                "%1$s needs to know what to read, as in %1$s(%2$s).".formatted(function, example));
          }
        });
  }

  private RelationFieldTracker function(
      SelectAst.From from, SelectAst.TableFunction function, @Nullable RelationScope outer) {
    Identifier name = function.name();
    if (FUNCTIONS.keySet().stream().noneMatch(name::is)) {
      String hint = SpellingSuggester.hint(name.text(), FUNCTIONS.keySet());
      throw name.error("There is no relation '%s(...)'.%s".formatted(name, hint));
    }
    if (name.is("HISTORY")) {
      return history(from, function, outer);
    }
    String known = name.text().toUpperCase(Locale.ROOT);
    query.use.requireOneOff(known, from.at());
    var movement = new MovementRelationAnalyser(query, expressions, from, function);
    var fetched = new FetchedRelationAnalyser(query, from, function);
    return switch (known) {
      case "STOPS", "TRIPS" -> movement.stopsOrTrips(name.is("STOPS"));
      case "VISITS" -> movement.visits();
      case "EPISODES" -> fetched.episodes();
      default -> fetched.view();
    };
  }

  private RelationFieldTracker history(
      SelectAst.From from, SelectAst.TableFunction function, @Nullable RelationScope outer) {
    Identifier name = function.name();
    List<SyntaxNode> arguments = function.arguments();
    if (arguments.size() > 2 || !(arguments.get(0) instanceof SyntaxNode.Name type)) {
      throw name.error("HISTORY takes a type and perhaps a duration, as in HISTORY(Van, 7 days).");
    }
    if (outer != null
        && outer.declaring(type.name()) != null
        && !query.sources.isType(type.name())) {
      throw type.error("HISTORY takes a type, not a name from WITH.");
    }
    Expr span = arguments.size() == 1 ? null : expressions.duration(arguments.get(1), "HISTORY");
    return query.sources.open(from, type.name(), RowKind.HISTORY, span);
  }
}
