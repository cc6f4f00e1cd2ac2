package dev.tendril.agent.watchdogs;

import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.api.ApiException;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DistanceJoin;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.watching.CompiledWatchdogQuery;
import dev.tendril.dpl.watching.SubscriptionValidator;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.WatchRequest;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A subscription's query plan and parameters. In a query, Self is the subscriber's own subject. */
public record PlannedSubscription(
    String id,
    WatchRequest request,
    WatchdogTarget target,
    CompiledWatchdogQuery meaning,
    Map<String, Object> params) {

  /** Throws {@link BadInputException} or {@link ApiException} if the query cannot be run. */
  public static PlannedSubscription plan(
      String id, WatchRequest request, CompiledSiteCharter rules) {
    WatchdogTarget target =
        request.service() == null
            ? SubscriptionValidator.admit(request, rules.catalog(), rules::service)
            : WatchdogTarget.ofService(request.service(), request.self());
    CompiledWatchdogQuery meaning =
        CompiledWatchdogQuery.of(target, rules.catalog(), rules::service, request.reader());
    Optional<String> atHub = meaning.plan().whyOnlyAtHub();
    if (atHub.isPresent()) {
      throw new BadInputException(
          "Read this subscription at the hub. Agents cannot run it: %s.".formatted(atHub.get()));
    }
    return new PlannedSubscription(
        id, request, target, meaning, meaning.inheritedParams(request.params()));
  }

  /** The subject types whose agents must run this query; those agents get Self's readings too. */
  public Set<String> needs() {
    return plan().relations().stream()
        .filter(relation -> !relation.self() || plan().relations().get(anchor()).self())
        .map(PlanRelation::type)
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  /** Whether subjects that report to the hub or to another site could match this query. */
  public boolean reachesBeyondSite(@Nullable SiteSubjectFacts facts) {
    if (facts == null) {
      return true;
    }
    double range = range();
    return facts.elsewhere().entrySet().stream()
        .anyMatch(type -> reads(type.getKey()) && type.getValue() <= range);
  }

  /** How long a reading counts as fresh: the shortest such period among the query's types. */
  public Duration trust() {

    return plan().types().stream()
        .flatMap(type -> catalog().fresh(type).stream())
        .min(Comparator.naturalOrder())
        .orElse(StalenessSettings.DEFAULT_TRUST);
  }

  /** Whether the subject lacks a static property or a position that the WHERE clause reads. */
  boolean lacksValue(SubjectState state) {
    return lacks(state, false);
  }

  /** Like {@link #lacksValue} for the subscriber, whose missing position is reported separately. */
  boolean selfLacksValue(SubjectState state) {
    return lacks(state, true);
  }

  private boolean lacks(SubjectState state, boolean self) {
    String type = state.subject().type();
    Set<String> statics = catalog().staticProperties(type);
    Predicate<PlanRelation.Field> required =
        it -> statics.contains(NameRules.fold(it.name())) || (!self && it.type() == DplType.POINT);
    return itemsInCondition(relation -> relation.self() == self && coversType(relation, type))
            .anyMatch(it -> state.values().get(it.name()) == null && required.test(it))
        && !state.outOfService(statics);
  }

  /** The non-static properties of this subject that the WHERE condition reads. */
  Set<String> conditionItems(SubjectId subject) {
    Set<String> statics = catalog().staticProperties(subject.type());
    return itemsInCondition(
            it -> it.self() ? subject.equals(self()) : coversType(it, subject.type()))
        .map(PlanRelation.Field::name)
        .filter(item -> !statics.contains(NameRules.fold(item)))
        .collect(Collectors.toSet());
  }

  private Stream<PlanRelation.Field> itemsInCondition(Predicate<PlanRelation> of) {
    return plan().where().stream()
        .flatMap(Expr::walk)
        .flatMap(expr -> expr instanceof Expr.Column column ? Stream.of(column) : Stream.empty())
        .filter(column -> of.test(plan().relations().get(column.relation())))
        .map(plan()::field)
        .filter(field -> field.origin() == PlanRelation.FieldOrigin.ITEM);
  }

  private boolean coversType(PlanRelation relation, String type) {
    return relation.type() != null && catalog().isA(type, relation.type());
  }

  /** Whether the subject lacks a property that the WHERE clause reads and the hub may have. */
  boolean awaitsHub(TrackedSubject subject) {
    SubjectState state = subject.state;

    return conditionItems(subject.id()).stream()
            .anyMatch(it -> state.values().get(it) == null && !subject.checkedAtHub.contains(it))
        && !state.outOfService(catalog().staticProperties(subject.id().type()));
  }

  /** The query's maximum distance from the subscriber in metres; infinite if it fixes none. */
  private double range() {
    return DistanceJoin.firstIn(plan())
        .map(DistanceJoin::bound)
        .filter(bound -> plan().usesSelf() && bound.fixed())
        .map(bound -> ParameterBinder.fixed(bound, ParameterBinder.bind(plan(), params)))
        .map(value -> value instanceof Number metres ? metres.doubleValue() : null)
        .orElse(Double.POSITIVE_INFINITY);
  }

  TypeCatalog catalog() {
    return meaning.definition().catalog();
  }

  QueryPlan plan() {
    return meaning.plan();
  }

  /** The subscriber's own subject, if the query uses Self. */
  @Nullable SubjectId self() {
    return plan().usesSelf() ? request.self() : null;
  }

  /** Whether the query reads all subjects of this type, and not just Self. */
  boolean reads(String type) {

    return plan().relations().stream().anyMatch(it -> !it.self() && coversType(it, type));
  }

  /** The join side whose subject's agent sends the alerts. The other side is forwarded to it. */
  int anchor() {
    int last = plan().relations().size() - 1;
    return plan().relations().get(last).self() ? 0 : last;
  }

  /** The type of the join side that is forwarded between agents; empty for Self or with no join. */
  Optional<String> travellingType() {
    return plan().usesSelf() || anchor() == 0
        ? Optional.empty()
        : Optional.ofNullable(plan().relations().get(0).type());
  }
}
