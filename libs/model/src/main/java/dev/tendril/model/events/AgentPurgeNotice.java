package dev.tendril.model.events;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.Sha256;
import dev.tendril.model.SubjectId;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;

/** Tells agents to delete a subject, named by a hash of its id. Later notices number higher. */
@Schema(name = "Tombstone")
public record AgentPurgeNotice(long number, String hash, Instant purged) {
  public static String hash(SubjectId subject) {
    return Sha256.hex(ApiCaller.ownerOf(subject));
  }
}
