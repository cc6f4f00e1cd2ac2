package dev.tendril.view.maintenance;

import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.aggregation.SubjectTimeRange;
import dev.tendril.view.aggregation.ViewDeltaBuffer;
import dev.tendril.view.aggregation.ViewGroupDelta;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Brings one view's groups up to a snapshot of the lifelog, inside that snapshot's transaction.
 *
 * <p>Most changes add to or subtract from a group's totals. A group is recounted from the snapshot
 * at the end if it loses its MIN or MAX, becomes empty, or may contain a purged subject, whose
 * readings the change log does not list. A view that keeps expired readings starts each recount
 * from their stored totals.
 */
final class ViewGroupUpdater {
  /** With more groups to recount, the whole view is rebuilt, which bounds the memory for keys. */
  private static final int MAX_RECOUNTS = 100_000;

  private final CompiledViewQuery aggregation;
  private final boolean keep;
  private final Set<String> types;
  private final ViewGroupRepository groups;
  private final ViewInputRowReader scanner;
  private final ViewDeltaBuffer differences;
  private final CurrentStateViewUpdater members;
  private final Map<UUID, SubjectTimeRange> toRecount = new HashMap<>();

  ViewGroupUpdater(
      JdbcClient db,
      long view,
      boolean keep,
      CompiledViewQuery aggregation,
      ViewGroupRepository groups,
      ViewInputRowReader scanner) {
    this.aggregation = aggregation;
    this.keep = keep;
    this.groups = groups;
    this.scanner = scanner;
    types = Set.copyOf(aggregation.types());
    differences = new ViewDeltaBuffer(aggregation, this::store);
    members = new CurrentStateViewUpdater(db, scanner, view, aggregation, differences);
  }

  /** Rebuilds every group from the snapshot. */
  void fill() {
    groups.expectGrowth();
    groups.clear();
    if (keep) {
      groups.startFromExpired(null);
    }
    differences.addGlobalGroup();
    if (aggregation.overHistory()) {
      scanner.allReadings(differences);
    } else {
      scanner.allStates((subject, time, items) -> members.changed(subject));
    }
    members.flush();
    differences.flush();
  }

  void apply(ChangeSet set) {
    set.changes(types::contains).forEach(this::apply);
  }

  private void apply(LifelogChange change) {
    if (!(change instanceof LifelogChange.OfSubject about)
        || !types.contains(about.subject().type())) {
      return;
    }
    SubjectId subject = about.subject();
    if (!aggregation.overHistory()) {
      members.changed(subject);
    } else if (change instanceof LifelogChange.Added added) {
      differences.add(subject, added.time(), added.values());
    } else if (change instanceof LifelogChange.Revised revised) {
      if (revised.before() != null && !(keep && revised.expired())) {
        differences.remove(subject, revised.time(), revised.before());
      }
      if (revised.after() != null) {
        differences.add(subject, revised.time(), revised.after());
      }
    } else if (change instanceof LifelogChange.Purged) {
      differences.flush();
      groups.mayHold(subject, MAX_RECOUNTS + 1).forEach(this::markForRecount);
    }
  }

  /** Call after the snapshot's last change. Returns false if the view needs {@link #fill}. */
  boolean finish() {
    members.flush();
    differences.flush();
    if (tooManyToRecount()) {
      return false;
    }
    if (!toRecount.isEmpty()) {
      recount();
    }
    return true;
  }

  private boolean tooManyToRecount() {
    return toRecount.size() > MAX_RECOUNTS;
  }

  private void store(List<ViewGroupDelta> changed) {
    List<ViewGroupDelta> sound = new ArrayList<>();
    for (ViewGroupDelta group : changed) {
      if (!toRecount.containsKey(group.key())) {
        sound.add(group);
      } else if (group.extent() != null) {
        markForRecount(group.key(), group.extent());
      }
    }
    if (!tooManyToRecount()) {
      groups.apply(aggregation, sound).forEach(this::markForRecount);
    }
  }

  private void markForRecount(UUID group, SubjectTimeRange extent) {
    if (!tooManyToRecount()) {
      toRecount.merge(group, extent, SubjectTimeRange::with);
    }
  }

  private void recount() {
    groups.drop(toRecount.keySet());
    if (keep) {
      groups.startFromExpired(toRecount.keySet());
    }
    Predicate<ViewGroupDelta> wanted = group -> toRecount.containsKey(group.key());
    var anew =
        new ViewDeltaBuffer(
            aggregation,
            found -> groups.apply(aggregation, found.stream().filter(wanted).toList()));
    anew.addGlobalGroup();
    scanner.within(toRecount.values(), anew);
    anew.flush();
  }
}
