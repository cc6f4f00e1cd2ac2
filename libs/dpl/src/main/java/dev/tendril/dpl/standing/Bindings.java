package dev.tendril.dpl.standing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The bindings of one engine, and which of them a row must be tested under. */
final class Bindings {
  private final Layout layout;

  /** Where the plan has a Self, each binding hangs on that subject instead. */
  private final List<Binding> selfless = new ArrayList<>();

  private final Map<List<@Nullable Object>, Integer> argumentsInUse = new HashMap<>();

  Bindings(Layout layout) {
    this.layout = layout;
  }

  /** The binding for these values, made if there is none. */
  Binding obtain(@Nullable Subject self, @Nullable Object[] arguments) {
    List<Binding> siblings = selfless;
    if (self != null) {
      if (self.bindings == null) {
        self.bindings = new ArrayList<>(1);
      }
      siblings = self.bindings;
    }
    for (Binding binding : siblings) {
      if (Arrays.equals(binding.arguments, arguments)) {
        return binding;
      }
    }
    Binding binding = new Binding(self, arguments, Timing.of(layout.plan.timing(), arguments));
    siblings.add(binding);
    argumentsInUse.merge(Arrays.asList(arguments), 1, Integer::sum);
    return binding;
  }

  void remove(Binding binding) {
    Subject self = binding.self;
    if (self == null) {
      selfless.remove(binding);
    } else if (self.bindings != null && self.bindings.remove(binding) && self.bindings.isEmpty()) {
      self.bindings = null;
    }
    argumentsInUse.compute(
        Arrays.asList(binding.arguments),
        (same, uses) -> uses == null || uses == 1 ? null : uses - 1);
  }

  Set<List<@Nullable Object>> argumentsInUse() {
    return argumentsInUse.keySet();
  }

  /** Whether the subject stands on this side of any row. */
  boolean plays(Subject subject, int side) {
    return subject.present
        && subject.fits(side)
        && (side != layout.selfSide || subject.bindings != null);
  }

  List<Binding> of(Subject first, Subject second) {
    if (layout.selfSide == Layout.NONE) {
      return selfless;
    }
    List<Binding> own = (layout.selfSide == 0 ? first : second).bindings;
    return own == null || (layout.bothSelf && first != second) ? List.of() : own;
  }
}
