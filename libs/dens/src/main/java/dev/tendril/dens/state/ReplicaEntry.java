package dev.tendril.dens.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.UUID;

/**
 * One replicated value (a CRDT). {@link #join} is commutative, associative and idempotent, so
 * replicas that got the same entries are equal, whatever the order or the duplicates.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(value = SubscriptionEntry.class, name = "Subscription"),
  @JsonSubTypes.Type(value = NotificationEntry.class, name = "Notification"),
  @JsonSubTypes.Type(value = PublishedTypesEntry.class, name = "Advert"),
  @JsonSubTypes.Type(value = TombstoneRanges.class, name = "Folded"),
  @JsonSubTypes.Type(value = PurgedSubjectEntry.class, name = "Purged"),
  @JsonSubTypes.Type(value = ErasedTimesEntry.class, name = "Erased"),
  @JsonSubTypes.Type(value = LateAckEntry.class, name = "LateAck")
})
public sealed interface ReplicaEntry
    permits ReplicaEntry.NodeIssued,
        PublishedTypesEntry,
        TombstoneRanges,
        PurgedSubjectEntry,
        ErasedTimesEntry {
  /** An entry whose id one node issued. Once finished, a deletion marker replaces it. */
  sealed interface NodeIssued extends ReplicaEntry
      permits SubscriptionEntry, NotificationEntry, LateAckEntry {
    ReplicaEntryId dot();

    /** Whether the entry is finished, and is kept only until the hub has recorded it. */
    boolean over();

    @Override
    default String key() {
      return dot().key();
    }
  }

  /** Identifies the entry across all of its versions. */
  String key();

  /** The entry's mutable state as text, which must be identical on every node. */
  String version();

  /** Merges this version with another version of the same entry. */
  ReplicaEntry join(ReplicaEntry other);

  default int branch() {
    return ReplicaDigest.COMMON;
  }

  /** The entry's approximate size in a message, in bytes. */
  default int weight() {
    return 100;
  }

  default long hash() {
    UUID hash = UUID.nameUUIDFromBytes((key() + " " + version()).getBytes(UTF_8));
    return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
  }
}
