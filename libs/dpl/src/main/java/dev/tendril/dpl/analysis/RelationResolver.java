package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.TextPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resolves the relations in a query's FROM clauses, and numbers them in order of appearance. */
final class RelationResolver {
  private static final int MOST = 32;

  private final QueryKind use;
  private final AnalysisContext context;
  private final List<RelationFieldTracker> all = new ArrayList<>();

  RelationResolver(QueryKind use, AnalysisContext context) {
    this.use = use;
    this.context = context;
  }

  RelationFieldTracker open(SelectAst.From from, @Nullable Expr span) {
    Identifier name = from.name();
    boolean keyword = name.isKeyword("READING") && !from.history();
    boolean reading = keyword && context.readableTypes().stream().noneMatch(name::is);
    boolean self = name.isKeyword("SELF");
    check(from, reading, self);
    RowKind rows = reading ? RowKind.READING : from.history() ? RowKind.HISTORY : RowKind.STATE;
    String type = reading ? null : self ? selfType(name) : type(name);
    String alias = (from.alias() == null ? name : from.alias()).text();
    PlanRelation relation = new PlanRelation(alias, rows, type, self, span, List.of());
    RelationFieldTracker source = new RelationFieldTracker(all.size(), relation, context.catalog());
    if (use == QueryKind.TASK) {
      source.offer(new PlanRelation.Field(PlanRelation.FieldOrigin.ITEM, "frame", DplType.FRAME));
    }
    all.add(source);
    return source;
  }

  PlanRelation relation(int index) {
    return all.get(index).relation();
  }

  PlanRelation.Field field(Expr.Column column) {
    return relation(column.relation()).fields().get(column.slot());
  }

  /** Reads a WKT or GeoJSON property as a separate polygon field, to parse it once a row. */
  ExprWithPosition asPolygon(ExprWithPosition value) {
    if (value.expr() instanceof Expr.Column column
        && field(column).origin() == PlanRelation.FieldOrigin.ITEM
        && Set.of(DplType.TEXT, DplType.JSON, DplType.ANY).contains(column.type())) {
      return readAs(DplType.POLYGON, value);
    }
    return value;
  }

  /** The types of a property stored with several, main type first; otherwise empty. */
  List<DplType> mixedTypes(ExprWithPosition value) {
    return value.expr() instanceof Expr.Column column
        ? all.get(column.relation()).mixedTypes(field(column))
        : List.of();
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

  private ExprWithPosition readAs(DplType type, ExprWithPosition item) {
    Expr.Column column = (Expr.Column) item.expr();
    var field = new PlanRelation.Field(PlanRelation.FieldOrigin.ITEM, field(column).name(), type);
    return new ExprWithPosition(all.get(column.relation()).column(field), item.at());
  }

  List<PlanRelation> relations() {
    return all.stream().map(RelationFieldTracker::relation).toList();
  }

  private void check(SelectAst.From from, boolean reading, boolean self) {
    TextPosition at = from.at();
    if (reading) {
      String feature = "READING, which is for a source's algorithm or a service with a 'task'";
      use.require(feature, at, QueryKind.ALGORITHM, QueryKind.TASK);
    } else if (use.overReading()) {
      throw use.demandReading(at);
    }
    if (self) {
      use.require("Self", at, QueryKind.ONE_OFF, QueryKind.STANDING);
    }
    if (from.history()) {
      String feature = "HISTORY. For recent readings, write a window such as AVG(x) OVER 5 minutes";
      use.require(feature, at, QueryKind.ONE_OFF, QueryKind.VIEW);
    }
    if (from.span() != null) {
      use.require(
          "a duration in HISTORY. Group by BUCKET(time, 1 day) instead", at, QueryKind.ONE_OFF);
    }
    if (from.optional()) {
      use.require("LEFT JOIN", at, QueryKind.ONE_OFF);
    }
    int most = use == QueryKind.ONE_OFF ? MOST : use == QueryKind.STANDING ? 2 : 1;
    if (all.size() == most) {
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

  private String type(Identifier name) {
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
