package dev.tendril.model.events;

import dev.tendril.model.Caller;
import dev.tendril.model.Sha256;
import dev.tendril.model.SubjectId;
import java.time.Instant;

/**
 * Tells agents of a purge without naming its subject.
 *
 * @param number rises with each purge
 */
public record Tombstone(long number, String hash, Instant purged) {
  public static String hash(SubjectId subject) {
    return Sha256.hex(Caller.ownerOf(subject));
  }
}
