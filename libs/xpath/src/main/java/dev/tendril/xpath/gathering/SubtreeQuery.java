package dev.tendril.xpath.gathering;

import dev.tendril.xpath.tree.SubjectLeaf;
import java.util.List;
import java.util.Set;

/** A request for a subtree's subjects that pass every XPath predicate in {@code filter}. */
public record SubtreeQuery(SubtreeWithExclusions region, Set<String> filter) {
  /** Another server's response: the subjects for each request, as of one change log position. */
  public record Answers(long number, List<List<SubjectLeaf>> subjects) {}
}
