package dev.tendril.dpl.standing;

import dev.tendril.model.Verdict;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * For each binding (set of parameter values) of a one-relation query, keeps one subject that lacks
 * a position and fails no other condition. That keeps the binding's verdicts from being clear.
 */
final class UnplacedSubjectExamples {
  private final MissingPositionTracker missing;
  private final BoundQueryPool bindings;
  private final NoticeBuffer notices;
  private final Map<BoundQuery, WatchedSubject> examples = new HashMap<>();

  UnplacedSubjectExamples(
      MissingPositionTracker missing, BoundQueryPool bindings, NoticeBuffer notices) {
    this.missing = missing;
    this.bindings = bindings;
    this.notices = notices;
  }

  Optional<Verdict.Reason> reason(BoundQuery binding) {
    return Optional.ofNullable(examples.get(binding)).map(missing::reason);
  }

  void start(BoundQuery binding) {
    search(binding, missing.subjects());
  }

  void stop(BoundQuery binding) {
    examples.remove(binding);
  }

  /** Call it after the tracker of missing positions has reviewed these subjects. */
  void review(List<WatchedSubject> changed) {
    Set<WatchedSubject> touched = missing.takeTouched();
    if (touched.isEmpty()) {
      return;
    }
    List<WatchedSubject> unplaced = changed.stream().filter(missing.subjects()::contains).toList();
    for (BoundQuery binding : bindings.selfless()) {
      WatchedSubject example = examples.get(binding);
      if (example == null) {
        search(binding, unplaced);
      } else if (touched.contains(example) && !missing.concerns(binding, example)) {
        search(binding, missing.subjects());
      }
    }
  }

  private void search(BoundQuery binding, Collection<WatchedSubject> among) {
    WatchedSubject found =
        among.stream().filter(it -> missing.concerns(binding, it)).findFirst().orElse(null);
    WatchedSubject before = found == null ? examples.remove(binding) : examples.put(binding, found);
    if (found != before) {
      binding.watches.forEach(notices::verdictChanged);
    }
  }
}
