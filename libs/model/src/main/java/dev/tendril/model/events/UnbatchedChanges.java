package dev.tendril.model.events;

import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** A view of logged entries in which each reading of a batch is a change of its own. */
final class UnbatchedChanges extends AbstractList<LifelogChange> implements RandomAccess {
  private final List<LifelogChange> entries;

  /** The index of each entry's first change, and at the end the number of changes. */
  private final int[] starts;

  UnbatchedChanges(List<LifelogChange> entries) {
    this.entries = entries;
    starts = new int[entries.size() + 1];
    for (int i = 0; i < entries.size(); i++) {
      int changes = entries.get(i) instanceof AddedBatch batch ? batch.readings().size() : 1;
      starts[i + 1] = starts[i] + changes;
    }
  }

  @Override
  public int size() {
    return starts[starts.length - 1];
  }

  @Override
  public LifelogChange get(int index) {
    int found = Arrays.binarySearch(starts, index);
    int entry = found < 0 ? -found - 2 : found;
    LifelogChange change = entries.get(entry);
    return change instanceof AddedBatch batch ? batch.added(index - starts[entry]) : change;
  }
}
