package dev.tendril.dpl.analysis;

import dev.tendril.dpl.analysis.ExprAnalyser.NameScope;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.Expr.Subquery.Use;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import dev.tendril.dpl.plan.SubqueryRows;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Analyses subqueries, UNION and the names from WITH. Each use of one becomes a relation. */
final class SubqueryAnalyser {
  private static final int MOST_NESTED = 16;
  private static final int MOST_SELECTS = 64;

  private final QueryAnalyser query;
  private int nested;
  private int selects;

  SubqueryAnalyser(QueryAnalyser query) {
    this.query = query;
  }

  /** The scope that has the names of a WITH clause. Each query sees only the names before it. */
  static @Nullable RelationScope declare(
      List<SelectAst.Named<SelectAst>> with, @Nullable RelationScope outer) {
    Set<String> names = new HashSet<>();
    RelationScope scope = outer;
    for (SelectAst.Named<SelectAst> named : with) {
      if (!names.add(NameRules.fold(named.name().text()))) {
        throw named.name().error("WITH names '%s' twice.".formatted(named.name()));
      }
      if (names.size() > MOST_SELECTS) {
        throw tooMany(named.name().at());
      }
      scope = new RelationScope(scope, named);
    }
    return scope;
  }

  /** Analyses the queries of WITH that nothing reads, so that their errors are reported too. */
  void checkUnused(List<SelectAst.Named<SelectAst>> with, RelationScope scope) {
    for (int i = with.size() - 1; i >= 0; i--) {
      Identifier name = with.get(i).name();
      RelationScope named = Objects.requireNonNull(scope.declaring(name));
      if (!named.isUsed()) {
        openNamed(named, name, name.at());
      }
    }
  }

  /** Each use of a name is planned apart, so that it reads only the ids and times that it needs. */
  RelationFieldTracker openNamed(RelationScope named, Identifier alias, TextPosition at) {
    query.checkDepth(at);
    return open(new SelectAst.Subquery(named.useQuery()), alias, named.outer(), at);
  }

  RelationFieldTracker open(
      SelectAst.Subquery subquery,
      @Nullable Identifier alias,
      @Nullable RelationScope outer,
      TextPosition at) {
    selects += subquery.branches().size();
    if (selects > MOST_SELECTS) {
      throw tooMany(at);
    }
    if (++nested > MOST_NESTED) {
      throw at.error(
          "Subqueries and names from WITH nest more than %d deep.".formatted(MOST_NESTED));
    }
    int firstInside = query.sources.count();
    List<SelectAnalyser.Analysed> analysed =
        subquery.branches().stream()
            .map(select -> new SelectAnalyser(query, select).analyse(outer))
            .toList();
    nested--;
    UnionColumns columns = new UnionColumns(analysed, query.sources);
    List<SelectPlan> branches = columns.branches();
    var rows =
        new SubqueryRows(branches, subquery.deduplicated(), outerValues(branches, firstInside));
    return query.sources.open(alias, rows, columns::mixedTypes);
  }

  Expr exists(SyntaxNode.Exists exists, RelationScope outer, ExprAnalyser expressions) {
    query.use.require("EXISTS", exists.at(), QueryKind.ONE_OFF, QueryKind.STANDING);
    SelectAst select = exists.select();
    if (!select.clauses().isEmpty() || select.from().stream().anyMatch(it -> isQuery(it, outer))) {
      query.use.requireOneOff("an EXISTS with more than SELECT, FROM and WHERE", exists.at());
      return expression(
          Use.EXISTS, open(new SelectAst.Subquery(select), null, outer, exists.at()), List.of());
    }
    FromAnalyser.Joined joined = new FromAnalyser(query, expressions).analyse(select, outer);
    NameScope visible = NameScope.in(joined.scope());
    for (SelectAst.Item item : select.items()) {
      if (item instanceof SelectAst.Value value) {
        expressions.perRow(value.value(), visible, "EXISTS");
      }
    }
    List<Expr> where = new ArrayList<>(joined.conditions());
    where.addAll(expressions.rowConditions(select.where(), visible, "EXISTS"));
    return new Expr.Exists(joined.from(), List.copyOf(where));
  }

  Expr scalar(SyntaxNode.Scalar scalar, RelationScope outer) {
    RelationFieldTracker rows =
        oneColumn("a subquery as a value", scalar.select(), outer, scalar.at());
    return expression(Use.VALUE, rows, List.of(rows.column(rows.names().get(0))));
  }

  Expr in(ExprWithPosition tested, SyntaxNode.InQuery in, RelationScope outer) {
    ExprAnalyser.refuseAnalytic(tested, "IN (SELECT ...)");
    RelationFieldTracker rows = oneColumn("a subquery in IN", in.select(), outer, in.at());
    var member = new ExprWithPosition(rows.column(rows.names().get(0)), in.at());
    Expr.Call test =
        (Expr.Call)
            new CallTypeChecker(query.coercions, DplOp.IN, List.of(tested, member), in.at())
                .check();
    if (test.argument(0).type() == DplType.POINT) {
      throw in.error("IN (SELECT ...) cannot compare a point. Use EXISTS with DIFF.");
    }
    return expression(Use.IN, rows, test.arguments());
  }

  private RelationFieldTracker oneColumn(
      String feature, SelectAst select, RelationScope outer, TextPosition at) {
    query.use.requireOneOff(feature, at);
    RelationFieldTracker rows = open(new SelectAst.Subquery(select), null, outer, at);
    if (rows.names().size() != 1) {
      throw at.error("This subquery must give one column, not %d.".formatted(rows.names().size()));
    }
    return rows;
  }

  private static Expr expression(Use use, RelationFieldTracker rows, List<Expr> arguments) {
    List<Expr> outerValues = Objects.requireNonNull(rows.relation().subquery()).outerValues();
    return new Expr.Subquery(use, rows.index(), arguments, outerValues);
  }

  private static boolean isQuery(SelectAst.From from, RelationScope scope) {
    return from.source() instanceof SelectAst.Subquery
        || (from.source() instanceof SelectAst.Table table
            && scope.declaring(table.name()) != null);
  }

  /** Relations are numbered as they are opened, so those of enclosing queries come first. */
  private List<Expr> outerValues(List<SelectPlan> branches, int firstInside) {
    List<Expr> read = new ArrayList<>();
    for (SelectPlan branch : branches) {
      branch.expressions().flatMap(Expr::walk).forEach(read::add);
      for (QueryPlan.Join join : branch.from()) {
        SubqueryRows inner = query.sources.relation(join.relation()).subquery();
        read.addAll(inner == null ? List.of() : inner.outerValues());
      }
    }
    return read.stream()
        .filter(value -> query.windows.relationOf(value) >= 0)
        .filter(value -> query.windows.relationOf(value) < firstInside)
        .distinct()
        .toList();
  }

  private static BadInputException tooMany(TextPosition at) {
    return at.error(
        "The query has more than %d subqueries, counting each use of a name from WITH."
            .formatted(MOST_SELECTS));
  }
}
