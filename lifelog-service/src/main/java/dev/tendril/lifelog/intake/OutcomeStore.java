package dev.tendril.lifelog.intake;

import dev.tendril.lifelog.journal.LifelogTransaction;
import java.util.List;

/** Commits outcomes with their readings, so that no part of an upload is counted twice. */
interface OutcomeStore {
  /** Marks the parts that were handled before as redelivered, and gives them their counts. */
  void restore(List<PartOutcome> outcomes);

  /**
   * Saves the outcomes of parts that were not handled before. If one was, the transaction fails
   * with a {@link org.springframework.dao.DuplicateKeyException}.
   */
  void save(LifelogTransaction tx, IncomingReadings incoming, List<PartOutcome> outcomes);
}
