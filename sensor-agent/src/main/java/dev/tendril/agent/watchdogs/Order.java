package dev.tendril.agent.watchdogs;

import dev.tendril.agent.site.Rules;
import dev.tendril.api.Problem;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Relation;
import dev.tendril.dpl.watching.Admission;
import dev.tendril.dpl.watching.Meaning;
import dev.tendril.dpl.watching.Target;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A subscription, planned under one edition of the charter.
 *
 * @param params those in force
 */
public record Order(
    String id, WatchRequest request, Target target, Meaning meaning, Map<String, Object> params) {

  /** Throws {@link Invalid} or {@link Problem} if it cannot run under these rules. */
  public static Order plan(String id, WatchRequest request, Rules rules) {
    Target target =
        request.service() == null
            ? Admission.admit(request, rules.catalog(), rules::service)
            : Target.ofService(request.service(), request.self());
    Meaning meaning = Meaning.of(target, rules.catalog(), rules::service, request.reader());
    return new Order(id, request, target, meaning, meaning.inheritedParams(request.params()));
  }

  /** The types whose publishers must run it. Self follows its subscriber to them. */
  public Set<String> needs() {
    return plan().relations().stream()
        .filter(relation -> !relation.self() || plan().relations().get(anchor()).self())
        .map(Relation::type)
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  Plan plan() {
    return meaning.plan();
  }

  /** Its Self, if the plan has one. */
  @Nullable SubjectId self() {
    return plan().usesSelf() ? request.self() : null;
  }

  /** Whether it reads every subject of this type. */
  boolean reads(String type) {
    Catalog catalog = meaning.definition().catalog();
    return plan().relations().stream()
        .anyMatch(it -> !it.self() && it.type() != null && catalog.isA(type, it.type()));
  }

  /** The side whose subject's agent speaks for a row. The other side's readings travel to it. */
  int anchor() {
    int last = plan().relations().size() - 1;
    return plan().relations().get(last).self() ? 0 : last;
  }

  /** The type of that other side, unless it is Self or there is none. */
  Optional<String> travellingType() {
    return plan().usesSelf() || anchor() == 0
        ? Optional.empty()
        : Optional.ofNullable(plan().relations().get(0).type());
  }

  /** Whether an engine made for the other order would run this one too. */
  boolean runsLike(Order other) {
    return plan().equals(other.plan())
        && Objects.equals(meaning.definition().version(), other.meaning.definition().version())
        && meaning
            .definition()
            .catalog()
            .alike(other.meaning.definition().catalog(), plan().types());
  }
}
