package dev.tendril.history.state;

import dev.tendril.model.SubjectState;
import java.util.List;
import java.util.Set;

/**
 * The current states that a query reads: some as objects, and most of a large type's in files.
 *
 * @param rows a collection if they are in memory; otherwise each iteration reads the database
 */
public record QueriedStates(Iterable<SubjectState> rows, List<FiledType> filed) {
  /** A type's files, less the subjects that have changed since they were written. */
  public record FiledType(String type, StateFiles files, Set<String> changedIds) {}

  public QueriedStates(Iterable<SubjectState> rows) {
    this(rows, List.of());
  }
}
