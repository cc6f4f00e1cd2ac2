package dev.tendril.xpath.gathering;

import dev.tendril.model.SubjectId;
import dev.tendril.xpath.tree.Subject;
import java.util.List;
import java.util.Set;

/**
 * What changed between an earlier number of the change log and this one.
 *
 * @param touched every subject that may have changed
 * @param present those of them that exist, as they now are
 * @param revised whether anything was corrected, erased or purged
 */
public record Delta(long number, Set<SubjectId> touched, List<Subject> present, boolean revised) {}
