package dev.tendril.query.backtests;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says which of a backtest's types had no subject, so that its silence is no false all-clear. */
final class MissingSubjectWarnings {
  /** Types never begin at the same moment, so one may miss this part of the period unremarked. */
  private static final int GRACE_DIVISOR = 10;

  private static final String ADVICE =
      " If its subjects do not report, as zones do not, declare the type with 'fresh: never'."
          + " They then stand as they are now. Otherwise try another period.";

  private final QueryPlan plan;
  private final TypeCatalog catalog;
  private final @Nullable SubjectId self;
  private final Map<String, Instant> firstByType = new HashMap<>();
  private @Nullable Instant firstOfSelf;
  private @Nullable Instant last;

  MissingSubjectWarnings(QueryPlan plan, TypeCatalog catalog, @Nullable SubjectId self) {
    this.plan = plan;
    this.catalog = catalog;
    this.self = self;
  }

  /** Notes that the subject was there at this time. Times come in order. */
  void seen(SubjectId subject, Instant time) {
    firstByType.putIfAbsent(subject.type(), time);
    last = time;
    if (firstOfSelf == null
        && self != null
        && self.id().equals(subject.id())
        && self.type().equalsIgnoreCase(subject.type())) {
      firstOfSelf = time;
    }
  }

  List<String> list() {
    return plan.relations().stream()
        .map(this::warning)
        .flatMap(Optional::stream)
        .distinct()
        .toList();
  }

  private Optional<String> warning(PlanRelation relation) {
    Instant first =
        relation.self() ? firstOfSelf : firstOf(Objects.requireNonNull(relation.type()));
    if (first != null && !isLate(first)) {
      return Optional.empty();
    }
    String when = first == null ? "in this period" : "before " + first;
    if (relation.self()) {
      return Optional.of("Self had no reading %s. Try another period.".formatted(when));
    }
    String type = Objects.requireNonNull(relation.type());
    return Optional.of(
        first == null && catalog.neverStale(type)
            ? "%s has no subject in service. Add one, and try again.".formatted(type)
            : "%s had no subject %s.%s".formatted(type, when, ADVICE));
  }

  private @Nullable Instant firstOf(String type) {
    return catalog.familyNames(type).stream()
        .map(firstByType::get)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .orElse(null);
  }

  /** The period is that of the types that report, since the others are there all the time. */
  private boolean isLate(Instant first) {
    return firstByType.entrySet().stream()
        .filter(type -> !catalog.neverStale(type.getKey()))
        .map(Map.Entry::getValue)
        .anyMatch(
            start ->
                first.isAfter(
                    start.plus(
                        Duration.between(start, Objects.requireNonNull(last))
                            .dividedBy(GRACE_DIVISOR))));
  }
}
