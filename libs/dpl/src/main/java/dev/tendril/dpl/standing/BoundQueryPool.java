package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shares bindings (the subscriber's subject, Self, plus parameters) between subscriptions. */
final class BoundQueryPool {
  private final SubjectValueLayout layout;

  /** The bindings of a query without Self. Otherwise each is stored on its Self subject. */
  private final List<BoundQuery> selfless = new ArrayList<>();

  /** The same bindings, if the query has one relation. */
  final @Nullable RuleIndex index;

  /** A reference-counted set of parameter values, shared because most subscribers use the same. */
  private final class SharedArguments {
    final @Nullable Object[] arguments;
    final TimingClauses timing;
    int bindings;

    SharedArguments(@Nullable Object[] arguments) {
      this.arguments = arguments;
      timing = TimingClauses.of(layout.plan.timing(), arguments);
    }
  }

  private final Map<List<@Nullable Object>, SharedArguments> choices = new HashMap<>();

  BoundQueryPool(SubjectValueLayout layout) {
    this.layout = layout;
    index = layout.isSingleWithoutSelf() ? RuleIndex.of(layout) : null;
  }

  /** Returns the binding for these values, creating it if needed. */
  BoundQuery obtain(@Nullable WatchedSubject self, @Nullable Object[] arguments) {
    List<BoundQuery> siblings =
        self == null ? selfless : Objects.requireNonNullElse(self.bindings, List.of());
    for (BoundQuery binding : siblings) {
      if (Arrays.equals(binding.arguments, arguments)) {
        return binding;
      }
    }
    SharedArguments choice =
        choices.computeIfAbsent(Arrays.asList(arguments), same -> new SharedArguments(arguments));
    choice.bindings++;
    BoundQuery binding = new BoundQuery(self, choice.arguments, choice.timing);
    if (self == null) {
      selfless.add(binding);
      if (index != null) {
        index.add(binding);
      }
    } else {
      // Nearly always one element, which List.copyOf stores without a backing array.
      self.bindings = List.copyOf(Stream.concat(siblings.stream(), Stream.of(binding)).toList());
    }
    return binding;
  }

  void remove(BoundQuery binding) {
    WatchedSubject self = binding.self;
    if (self == null) {
      selfless.remove(binding);
      if (index != null) {
        index.remove(binding);
      }
    } else if (self.bindings != null) {
      List<BoundQuery> rest = self.bindings.stream().filter(each -> each != binding).toList();
      self.bindings = rest.isEmpty() ? null : rest;
    }
    choices.computeIfPresent(
        Arrays.asList(binding.arguments), (same, choice) -> --choice.bindings == 0 ? null : choice);
  }

  List<BoundQuery> selfless() {
    return selfless;
  }

  Set<List<@Nullable Object>> argumentsInUse() {
    return choices.keySet();
  }

  /** Whether the subject can now appear in a row as the FROM relation {@code side}. */
  boolean isOnSide(WatchedSubject subject, int side) {
    boolean unsubscribedSelf = side == layout.selfSide && subject.bindings == null;
    return subject.inService() && subject.fits(side) && !unsubscribedSelf;
  }

  List<BoundQuery> of(WatchedSubject first, WatchedSubject second) {
    if (layout.selfSide == SubjectValueLayout.NONE) {
      return selfless;
    }
    List<BoundQuery> own = (layout.selfSide == 0 ? first : second).bindings;
    return own == null || (layout.bothSelf && first != second) ? List.of() : own;
  }
}
