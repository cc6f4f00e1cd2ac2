package dev.tendril.history.revisions;

import dev.tendril.model.SubjectId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One correction, erasure or restoration of a reading, with one of the items that the reading had
 * before and that is erased now.
 *
 * @param serial numbers the revisions in the order of their commits
 * @param item null if no such item is erased now
 */
public record RevisedItem(
    long serial,
    Instant revised,
    SubjectId subject,
    Instant time,
    Instant received,
    @Nullable String item) {}
