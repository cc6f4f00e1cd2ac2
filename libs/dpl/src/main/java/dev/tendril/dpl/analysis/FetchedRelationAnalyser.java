package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.PlanRelation.FieldOrigin;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.QueryParser;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Analyses VIEW and EPISODES in a FROM clause. Their columns come from a stored query. */
record FetchedRelationAnalyser(
    QueryAnalyser query, SelectAst.From from, SelectAst.TableFunction call) {
  private static final List<Field> EPISODE =
      List.of(
          field("subscriber", DplType.TEXT),
          field("subjects", DplType.JSON),
          field("started", DplType.TIME),
          field("ended", DplType.TIME),
          field("duration", DplType.DURATION),
          field("acknowledged", DplType.TIME));

  RelationFieldTracker view() {
    Identifier name = name("VIEW", "view");
    var found = definitions().flatMap(stored -> stored.view(name.text()));
    var view =
        found.orElseThrow(
            () -> query.context.noSuchType("There is no view '%s'.".formatted(name), "", name));
    requireGrants(view.types(), name);
    QueryPlan plan = plan(name, view.query(), QueryKind.VIEW, AnalysisContext.of(catalog()));
    requireGrants(plan.types(), name);
    List<String> types = Stream.concat(plan.types().stream(), view.types().stream()).toList();
    var rows = new DerivedRows.Fetched("VIEW", name.text(), types, view.rows());
    RelationFieldTracker relation = query.sources.open(from, name, null, false, rows);
    offerOutputs(plan, relation);
    return relation;
  }

  RelationFieldTracker episodes() {
    Identifier name = name("EPISODES", "service");
    if (isRestricted()) {
      throw new TypeDeniedException(
          "Only an admin may read the record, and so EPISODES. A service can share a part of it.",
          call.name());
    }
    var found = definitions().flatMap(stored -> stored.service(name.text()));
    var service = found.orElseThrow(() -> name.error("There is no service '%s'.".formatted(name)));
    var context = AnalysisContext.of(catalog()).declaring(service.parameters());
    QueryPlan plan = plan(name, service.query(), QueryKind.STANDING, context);
    // A subscriber may be of any type.
    List<String> types = catalog().types().stream().map(SubjectType::name).toList();
    var rows = new DerivedRows.Fetched("EPISODES", name.text(), types, service.episodes());
    RelationFieldTracker relation = query.sources.open(from, name, null, false, rows);
    EPISODE.forEach(relation::offer);
    offerOutputs(plan, relation);
    for (QueryPlan.Output output : plan.outputs()) {
      DplType type = output.value().type();
      if (type.numeric() || type == DplType.ANY || type == DplType.JSON) {
        DplType number = type.numeric() ? type : DplType.NUMBER;
        relation.offerByName(field(StoredDefinitions.LEAST + output.name(), number));
        relation.offerByName(field(StoredDefinitions.GREATEST + output.name(), number));
      }
    }
    return relation;
  }

  private Identifier name(String function, String what) {
    SyntaxNode argument = call.arguments().get(0);
    Identifier name =
        argument instanceof SyntaxNode.Literal literal && literal.value() instanceof String text
            ? new Identifier(text, true, literal.at())
            : argument instanceof SyntaxNode.Name named ? named.name() : null;
    if (name == null || call.arguments().size() > 1) {
      throw call.name()
          .error("%1$s takes the name of a %2$s, as in %1$s('my-%2$s').".formatted(function, what));
    }
    name.at().locate(() -> NameRules.definition(what, name.text()));
    return name;
  }

  private static QueryPlan plan(
      Identifier name, String text, QueryKind use, AnalysisContext context) {
    try {
      return QueryAnalyser.analyse(QueryParser.parse(text), use, context);
    } catch (BadInputException e) {
      throw name.error(
          "The query of '%s' gives no columns to read. %s".formatted(name, e.getMessage()));
    }
  }

  /** A column whose kind is not known, such as a property of Self, is read as each use needs. */
  private static void offerOutputs(QueryPlan plan, RelationFieldTracker relation) {
    for (QueryPlan.Output output : plan.outputs()) {
      DplType type = output.value().type();
      if (type == DplType.ANY || type == DplType.JSON) {
        relation.offer(field(output.name(), DplType.JSON), RelationResolver.MEMBER_KINDS);
      } else {
        relation.offer(field(output.name(), type));
      }
    }
  }

  private void requireGrants(List<String> types, Identifier name) {
    if (isRestricted() && !query.context.readableTypes().containsAll(types)) {
      throw new TypeDeniedException(name);
    }
  }

  private boolean isRestricted() {
    ApiCaller reader = query.context.reader();
    return reader != null && !reader.admin();
  }

  private Optional<StoredDefinitions> definitions() {
    return Optional.ofNullable(query.context.definitions());
  }

  private TypeCatalog catalog() {
    return query.context.catalog();
  }

  private static Field field(String name, DplType type) {
    return new Field(FieldOrigin.ITEM, name, type);
  }
}
