package dev.tendril.dpl.plan;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Turns an analysed query into a {@link StandingPlan}, and refuses one that has none. */
final class StandingPlanRewriter {
  private static final AggregateCall COUNT =
      new AggregateCall(
          AggregateCall.AggregateOp.COUNT, new Expr.Constant(true, DplType.BOOLEAN), false);

  private final QueryPlan given;

  /** The old number of each relation, in the new order. */
  private final List<Integer> order = new ArrayList<>();

  private final Map<Integer, List<Expr>> memberConditions = new TreeMap<>();
  private final List<StandingPlan.FoldedAggregate> aggregates = new ArrayList<>();

  StandingPlanRewriter(QueryPlan given) {
    this.given = given;
  }

  StandingPlan rewrite() {
    checkCrossings();
    QueryPlan.Grouping grouping = given.grouping();
    given.from().forEach(join -> order.add(join.relation()));
    int sides = grouping == null ? order.size() : order.size() - 1;
    int last = grouping != null ? counted(grouping) : sides == 3 ? third() : order.size() - 1;
    order.add(order.remove(last));
    IntStream.range(0, given.relations().size())
        .filter(i -> !order.contains(i))
        .forEach(order::add);

    List<Expr> where = grouping == null ? all(given.where()) : groupConditions(grouping, sides);
    QueryPlan plan =
        new QueryPlan(
            order.stream().map(given.relations()::get).toList(),
            IntStream.range(0, sides)
                .mapToObj(side -> new QueryPlan.Join(side, false, List.of()))
                .toList(),
            where,
            given.windows().stream()
                .map(
                    it ->
                        new QueryPlan.Window(
                            order.indexOf(it.relation()),
                            it.aggregate().mapInputs(this::of),
                            it.length()))
                .toList(),
            null,
            given.outputs().stream()
                .map(it -> new QueryPlan.Output(it.name(), of(it.value())))
                .toList(),
            given.arrangement(),
            given.timing(),
            given.parameters());
    return new StandingPlan(plan, sides, last, memberConditions, aggregates);
  }

  /** The one relation whose subject GROUP BY does not fix. */
  private int counted(QueryPlan.Grouping grouping) {
    if (given.relations().size() > order.size()) {
      throw refuse("EXISTS and GROUP BY together.");
    }
    if (order.size() == 1) {
      throw refuse(
          "a group over one relation. Join it to a type that has a subject for each group, as in SELECT s.id, COUNT(*) FROM Worker w, Site s WHERE w.site = s.id GROUP BY s.id HAVING COUNT(*) > 5.");
    }
    List<Integer> free =
        order.stream()
            .filter(it -> !isSelf(it) && grouping.keys().stream().noneMatch(key -> isId(key, it)))
            .toList();
    List<String> missingIds =
        free.stream()
            .filter(it -> grouping.keys().stream().anyMatch(key -> reads(key, it)))
            .map(it -> given.relations().get(it).alias() + ".id")
            .toList();
    if (free.size() - missingIds.size() == 1 && !missingIds.isEmpty()) {
      throw refuse(
          "a group that several subjects may share. Add %s to GROUP BY."
              .formatted(String.join(" and ", missingIds)));
    }
    if (free.size() != 1 || !missingIds.isEmpty()) {
      throw refuse(
          "these groups. Group by the id of each relation but Self and the one that is counted, as in FROM Worker w, Zone z WHERE ... GROUP BY z.id, z.name.");
    }
    return free.get(0);
  }

  /** The relation to look up for each pair of the other two, which should be joined as well. */
  private int third() {
    List<IndexedJoin> joins =
        given.where().stream().flatMap(it -> IndexedJoin.of(given, it).stream()).toList();
    for (int relation : List.of(2, 1, 0)) {
      if (!isSelf(relation)
          && joins.stream().anyMatch(join -> join.reads(relation))
          && (given.usesSelf() || joins.stream().anyMatch(join -> !join.reads(relation)))) {
        return relation;
      }
    }
    throw refuse(
        "three relations, unless each is joined to another by =, WITHIN, CROSSES or DIFF.");
  }

  private List<Expr> groupConditions(QueryPlan.Grouping grouping, int folded) {
    grouping
        .aggregates()
        .forEach(
            call ->
                aggregates.add(new StandingPlan.FoldedAggregate(folded, call.mapInputs(this::of))));
    List<Expr> where = new ArrayList<>();
    List<Expr> members = new ArrayList<>();
    // With no keys there is one group whatever WHERE says, and it may be empty.
    boolean keyless = grouping.keys().isEmpty();
    for (Expr condition : given.where()) {
      (keyless || reads(condition, order.get(folded)) ? members : where).add(of(condition));
    }
    memberConditions.put(folded, members);
    if (!keyless) {
      where.add(hasMember(folded));
    }
    where.addAll(all(grouping.having()));
    return where;
  }

  private Expr of(Expr expr) {
    if (expr instanceof Expr.Column column) {
      return new Expr.Column(order.indexOf(column.relation()), column.slot(), column.type());
    }
    if (expr instanceof Expr.Call call) {
      return call.mapArguments(this::of);
    }
    if (expr instanceof Expr.GroupKey key) {
      return of(Objects.requireNonNull(given.grouping()).keys().get(key.index()));
    }
    return expr instanceof Expr.Exists exists ? exists(exists) : expr;
  }

  private Expr exists(Expr.Exists exists) {
    int relation = exists.from().get(0).relation();
    if (exists.from().size() > 1
        || isSelf(relation)
        || exists.where().stream().anyMatch(it -> it.contains(Expr.Exists.class))) {
      throw refuse("an EXISTS over a join, over Self, or inside another.");
    }
    memberConditions.put(order.indexOf(relation), all(exists.where()));
    return hasMember(order.indexOf(relation));
  }

  private Expr hasMember(int folded) {
    var count = new StandingPlan.FoldedAggregate(folded, COUNT);
    if (!aggregates.contains(count)) {
      aggregates.add(count);
    }
    Expr members = new Expr.Aggregated(aggregates.indexOf(count), DplType.NUMBER);
    return new Expr.Call(
        DplOp.GREATER, List.of(members, new Expr.Constant(0.0, DplType.NUMBER)), DplType.BOOLEAN);
  }

  /** The engine keeps one previous position for each subject. */
  private void checkCrossings() {
    var previous =
        given.relations().stream()
            .flatMap(it -> it.fields().stream())
            .filter(it -> it.origin() == PlanRelation.FieldOrigin.PREVIOUS);
    if (previous.map(it -> NameRules.fold(it.name())).distinct().count() > 1) {
      throw refuse("CROSSES on two different properties.");
    }
  }

  private List<Expr> all(List<Expr> exprs) {
    return exprs.stream().map(this::of).toList();
  }

  private boolean isSelf(int relation) {
    return given.relations().get(relation).self();
  }

  private boolean isId(Expr key, int relation) {
    return key instanceof Expr.Column column
        && column.relation() == relation
        && given.field(column).origin() == PlanRelation.FieldOrigin.ID;
  }

  private boolean reads(Expr expr, int relation) {
    return expr.columns().anyMatch(column -> column.relation() == relation)
        || expr.walk()
            .anyMatch(
                it ->
                    it instanceof Expr.Windowed window
                        && given.windows().get(window.index()).relation() == relation);
  }

  private static BadInputException refuse(String what) {
    return new BadInputException("A standing query cannot use " + what);
  }
}
