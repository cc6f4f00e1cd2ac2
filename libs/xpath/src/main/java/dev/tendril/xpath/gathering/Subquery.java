package dev.tendril.xpath.gathering;

import dev.tendril.xpath.tree.Subject;
import java.util.List;
import java.util.Set;

/** Asks for the subjects of a region that pass a {@link Scope#filter}. */
public record Subquery(Region region, Set<String> filter) {
  /** An owner's answer: the subjects for each subquery, all at one number of the change log. */
  public record Answers(long number, List<List<Subject>> subjects) {}
}
