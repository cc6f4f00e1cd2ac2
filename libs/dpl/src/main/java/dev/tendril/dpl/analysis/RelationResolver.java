package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.RankOrOffsetCall;
import dev.tendril.dpl.plan.SubqueryRows;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Resolves the relations in a query's FROM clauses, and numbers them in order of appearance. */
final class RelationResolver {
  private static final int MOST = 32;

  /** Nothing is known of a member of JSON, so it is read as whichever of these a use needs. */
  static final List<DplType> MEMBER_KINDS =
      List.of(DplType.NUMBER, DplType.TEXT, DplType.BOOLEAN, DplType.POINT, DplType.TIME);

  private final QueryKind use;
  private final AnalysisContext context;
  private final List<RelationFieldTracker> all = new ArrayList<>();

  RelationResolver(QueryKind use, AnalysisContext context) {
    this.use = use;
    this.context = context;
  }

  /** Opens a type, Self or READING. Every type that a query reads is looked up here. */
  RelationFieldTracker open(
      SelectAst.From from, Identifier name, RowKind kind, @Nullable Expr span) {
    boolean reading = name.isKeyword("READING") && kind == RowKind.STATE && !isType(name);
    boolean self = name.isKeyword("SELF");
    RowKind rows = reading ? RowKind.READING : kind;
    check(from.at(), rows, self, span);
    String type = reading ? null : typeOrSelf(name);
    String alias = (from.alias() == null ? name : from.alias()).text();
    PlanRelation relation = new PlanRelation(alias, rows, type, self, span, List.of());
    RelationFieldTracker source = new RelationFieldTracker(all.size(), relation, context.catalog());
    if (use == QueryKind.TASK) {
      source.offer(new PlanRelation.Field(PlanRelation.FieldOrigin.ITEM, "frame", DplType.FRAME));
    }
    all.add(source);
    return source;
  }

  /** Opens a subquery. {@code mixedTypes} gives those of each of its columns, by index. */
  RelationFieldTracker open(
      @Nullable Identifier alias, SubqueryRows rows, IntFunction<List<DplType>> mixedTypes) {
    String name = alias == null ? "subquery#" + all.size() : alias.text();
    var relation =
        new PlanRelation(name, RowKind.SUBQUERY, null, false, null, List.of(), rows, null);
    RelationFieldTracker source = new RelationFieldTracker(all.size(), relation);
    for (int i = 0; i < rows.outputs().size(); i++) {
      QueryPlan.Output output = rows.outputs().get(i);
      source.offer(
          new PlanRelation.Field(
              PlanRelation.FieldOrigin.OUTPUT, output.name(), output.value().type()),
          mixedTypes.apply(i));
    }
    all.add(source);
    return source;
  }

  /** Opens a relation whose columns the caller then offers. Its default alias is {@code name}. */
  RelationFieldTracker open(
      SelectAst.From from, Identifier name, @Nullable String type, boolean self, DerivedRows rows) {
    check(from.at(), RowKind.DERIVED, self, null);
    String alias = (from.alias() == null ? name : from.alias()).text();
    var relation =
        new PlanRelation(alias, RowKind.DERIVED, type, self, null, List.of(), null, rows);
    RelationFieldTracker source = new RelationFieldTracker(all.size(), relation);
    all.add(source);
    return source;
  }

  /** A type's stored name, if the caller may read it. Null for a Self of unknown type. */
  @Nullable String typeOrSelf(Identifier name) {
    return name.isKeyword("SELF") ? selfType(name) : type(name);
  }

  boolean isType(Identifier name) {
    return context.readableTypes().stream().anyMatch(name::is);
  }

  int count() {
    return all.size();
  }

  PlanRelation relation(int index) {
    return all.get(index).relation();
  }

  PlanRelation.Field field(Expr.Column column) {
    return relation(column.relation()).fields().get(column.slot());
  }

  /** Reads a WKT or GeoJSON property as a separate polygon field, to parse it once a row. */
  ExprWithPosition asPolygon(ExprWithPosition value) {
    Expr.Column column = columnOf(value.expr());
    return column != null
            && Set.of(PlanRelation.FieldOrigin.ITEM, PlanRelation.FieldOrigin.OUTPUT)
                .contains(field(column).origin())
            && Set.of(DplType.TEXT, DplType.JSON, DplType.ANY).contains(column.type())
        ? readAs(DplType.POLYGON, value)
        : value;
  }

  /** The position before the one in a stored point. */
  Expr previous(Expr position, TextPosition at) {
    if (!(position instanceof Expr.Column column)
        || field(column).origin() != PlanRelation.FieldOrigin.ITEM) {
      throw at.error("CROSSES needs a subject's stored position first, such as location.");
    }
    return all.get(column.relation())
        .column(
            new PlanRelation.Field(
                PlanRelation.FieldOrigin.PREVIOUS, field(column).name(), DplType.POINT));
  }

  /** Whether DIFF can take the value only as a polygon, and not as a point. */
  boolean isArea(ExprWithPosition value) {
    return Set.of(DplType.POLYGON, DplType.TEXT, DplType.JSON).contains(value.type())
        && !mixedTypes(value).contains(DplType.POINT);
  }

  /** The types of a value that has several, main type first; otherwise empty. */
  List<DplType> mixedTypes(ExprWithPosition value) {
    if (value.type() != DplType.JSON) {
      return List.of();
    }
    Expr.Column column = columnOf(value.expr());
    if (column != null) {
      return all.get(column.relation()).mixedTypes(field(column));
    }
    return value.expr() instanceof Expr.Analytic || value.expr().uses(DplOp.MEMBER)
        ? MEMBER_KINDS
        : List.of();
  }

  /** The column that a value is, or that a subquery or a function such as LAG passes on. */
  private static Expr.@Nullable Column columnOf(Expr value) {
    if (value instanceof Expr.Subquery subquery && subquery.use() == Expr.Subquery.Use.VALUE) {
      return columnOf(subquery.arguments().get(0));
    }
    if (value instanceof Expr.Analytic analytic
        && analytic.function() instanceof RankOrOffsetCall call
        && !call.arguments().isEmpty()
        && call.arguments().size() < 3) {
      return columnOf(call.arguments().get(0));
    }
    return value instanceof Expr.Column column ? column : null;
  }

  /** Reads a mixed-type property as {@code wanted} if ever stored so, else as its main type. */
  ExprWithPosition asKind(DplType wanted, ExprWithPosition value) {
    List<DplType> types = mixedTypes(value);
    DplType kind = wanted.numeric() ? DplType.NUMBER : wanted;
    return types.isEmpty() ? value : readAs(types.contains(kind) ? kind : types.get(0), value);
  }

  /** Reads a mixed-type property once for each sortable type. Other values are unchanged. */
  List<ExprWithPosition> asEachKind(ExprWithPosition value) {
    List<DplType> types = mixedTypes(value).stream().filter(DplType::ordered).toList();
    return types.isEmpty()
        ? List.of(value)
        : types.stream().map(type -> readAs(type, value)).toList();
  }

  /** The keys that sort by a value: one for each of its types. */
  List<QueryPlan.Order> sortKeys(ExprWithPosition value, SelectAst.Order term) {
    List<ExprWithPosition> keys = asEachKind(value);
    if (!keys.get(0).type().ordered()) {
      throw value.error("Cannot order by %s.".formatted(value.type().description()));
    }
    return keys.stream()
        .map(key -> new QueryPlan.Order(key.expr(), term.descending(), term.nullsFirst()))
        .toList();
  }

  private ExprWithPosition readAs(DplType type, ExprWithPosition value) {
    return new ExprWithPosition(readAs(type, value.expr()), value.at());
  }

  private Expr readAs(DplType type, Expr value) {
    Expr.Column column = columnOf(value);
    if (column == null) {
      return new Expr.Call(DplOp.NARROW, List.of(value), type);
    }
    if (value instanceof Expr.Subquery subquery) {
      return new Expr.Subquery(
          subquery.use(),
          subquery.relation(),
          List.of(readAs(type, column)),
          subquery.outerValues());
    }
    if (value instanceof Expr.Analytic analytic) {
      return new Expr.Analytic(
          analytic.function().mapInputs(each -> each.fixed() ? each : readAs(type, each)),
          analytic.window());
    }
    PlanRelation.Field field = field(column);
    return all.get(column.relation())
        .column(new PlanRelation.Field(field.origin(), field.name(), type));
  }

  List<PlanRelation> relations() {
    return all.stream().map(RelationFieldTracker::relation).toList();
  }

  private void check(TextPosition at, RowKind rows, boolean self, @Nullable Expr span) {
    if (rows == RowKind.READING) {
      String feature = "READING, which is for a source's algorithm or a service with a 'task'";
      use.require(feature, at, QueryKind.ALGORITHM, QueryKind.TASK);
    } else if (use.overReading()) {
      throw use.demandReading(at);
    }
    if (self) {
      use.require("Self", at, QueryKind.ONE_OFF, QueryKind.STANDING);
    }
    if (rows == RowKind.HISTORY) {
      String feature = "HISTORY. For recent readings, write a window such as AVG(x) OVER 5 minutes";
      use.require(feature, at, QueryKind.ONE_OFF, QueryKind.VIEW);
    }
    if (span != null) {
      use.require(
          "a duration in HISTORY. Group by BUCKET(time, 1 day) instead", at, QueryKind.ONE_OFF);
    }
    int most = use == QueryKind.ONE_OFF ? MOST : use == QueryKind.STANDING ? 3 : 1;
    if (all.stream().filter(each -> each.relation().subquery() == null).count() == most) {
      throw use.refuse(most == 1 ? "a join" : "more than %d relations".formatted(most), at);
    }
  }

  private @Nullable String selfType(Identifier name) {
    String self = context.self();
    if (self != null && context.catalog().type(self).isEmpty()) {
      throw name.error("Self is of type '%s', which does not exist yet.".formatted(self));
    }
    return self == null ? null : context.catalog().storedName(self);
  }

  String type(Identifier name) {
    List<String> types = context.readableTypes();
    for (String type : types) {
      if (name.is(type)) {
        return type;
      }
    }
    String hint = SpellingSuggester.hint(name.text(), types);
    throw context.noSuchType("There is no type '%s'.".formatted(name), hint, name);
  }
}
