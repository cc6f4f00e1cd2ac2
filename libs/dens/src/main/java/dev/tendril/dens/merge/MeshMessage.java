package dev.tendril.dens.merge;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import tools.jackson.core.JacksonException;

/**
 * A message between the nodes that replicate a site's inboxes. Any may be lost, duplicated or
 * reordered. Entries are grouped in buckets called branches. A mediator is an agent chosen to store
 * every branch, and the head mediator is the highest-ranked.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(MeshMessage.Hello.class),
  @JsonSubTypes.Type(value = MeshMessage.HelloRequest.class, name = "Who"),
  @JsonSubTypes.Type(value = MeshMessage.InstallWatchdogs.class, name = "Install"),
  @JsonSubTypes.Type(value = MeshMessage.PushEntries.class, name = "Push"),
  @JsonSubTypes.Type(MeshMessage.HandOver.class),
  @JsonSubTypes.Type(value = MeshMessage.HandOverAck.class, name = "Kept"),
  @JsonSubTypes.Type(MeshMessage.Broadcast.class),
  @JsonSubTypes.Type(value = MeshMessage.BranchHashes.class, name = "Summary"),
  @JsonSubTypes.Type(value = MeshMessage.LeafHashes.class, name = "Leaves"),
  @JsonSubTypes.Type(value = MeshMessage.EntryHashes.class, name = "Listing"),
  @JsonSubTypes.Type(value = MeshMessage.MissingEntries.class, name = "Difference")
})
@SuppressWarnings("ArrayRecordComponent") // A boxed hash takes three times the memory.
public sealed interface MeshMessage {
  int MOST_BYTES = 8 << 20;

  /** Decodes a message, or throws {@link BadInputException}. */
  static MeshMessage read(byte[] bytes) {
    if (bytes.length > MOST_BYTES) {
      throw new BadInputException("A message may have at most %d bytes.".formatted(MOST_BYTES));
    }
    try {
      return Optional.ofNullable(SmileMessageCodec.SMILE.readValue(bytes, MeshMessage.class))
          .orElseThrow(() -> new BadInputException("The message is empty."));
    } catch (JacksonException e) {
      throw new BadInputException(
          "That is not a message of the field protocol: "
              + NameRules.excerpt(e.getOriginalMessage()));
    }
  }

  default byte[] bytes() {
    return SmileMessageCodec.SMILE.writeValueAsBytes(this);
  }

  /**
   * Announces a node's role and state to its peers.
   *
   * @param uplink whether the node reaches the hub
   * @param holds a bit set of the digest branches that it replicates
   * @param installed the subscriptions whose watchdogs it runs
   */
  record Hello(MeshRole duty, long strength, boolean uplink, long holds, Set<UUID> installed)
      implements MeshMessage {
    public Hello {
      requireNonNull(duty);
      installed = Set.copyOf(installed);
    }
  }

  /** Asks a new peer for its {@link Hello}, and carries the sender's, which may have restarted. */
  record HelloRequest(Hello own) implements MeshMessage {
    public HelloRequest {
      requireNonNull(own);
    }
  }

  /** The head mediator asks an agent to also run these subscriptions' queries (watchdogs). */
  record InstallWatchdogs(List<UUID> subscriptions) implements MeshMessage {
    public InstallWatchdogs {
      subscriptions = List.copyOf(subscriptions);
    }
  }

  /** New or changed entries, sent at once. */
  record PushEntries(List<ReplicaEntry> entries) implements MeshMessage {
    public PushEntries {
      entries = List.copyOf(entries);
    }
  }

  /**
   * Entries that a node wants to delete locally, passed from each mediator to the next.
   *
   * @param onward the mediators that have yet to get this message
   * @param branches the hashes of whole branches, which every mediator so far has matched
   */
  record HandOver(
      String giver,
      long ticket,
      List<String> onward,
      List<ReplicaEntry> entries,
      Map<Integer, Long> branches)
      implements MeshMessage {
    public HandOver {
      requireNonNull(giver);
      onward = List.copyOf(onward);
      entries = List.copyOf(entries);
      branches = Map.copyOf(branches);
      branches.keySet().forEach(branch -> Objects.checkIndex(branch, ReplicaDigest.BRANCHES));
    }
  }

  /** The last mediator's reply: every mediator has stored the entries and these branches. */
  record HandOverAck(long ticket, Set<Integer> branches) implements MeshMessage {
    public HandOverAck {
      branches = Set.copyOf(branches);
    }
  }

  /** Opaque bytes from the agent, handed to the receiver's listeners and not stored. */
  record Broadcast(byte[] payload) implements MeshMessage {
    public Broadcast {
      requireNonNull(payload);
    }
  }

  /** One message of a {@link HashTreeComparison}. */
  sealed interface MergeStep extends MeshMessage {}

  /** Merge step 1: the hash of each branch in the bit set, lowest branch first. */
  record BranchHashes(long branches, long[] hashes) implements MergeStep {
    public BranchHashes {
      Objects.checkIndex(hashes.length - Long.bitCount(branches), 1);
    }

    public boolean sameAs(BranchHashes other) {
      return branches == other.branches && Arrays.equals(hashes, other.hashes);
    }
  }

  /**
   * Merge step 2: each branch that differs, split into leaves by the low bits of entry hashes.
   *
   * @param same a bit set of the branches that are equal
   */
  record LeafHashes(long same, List<HashList> differing) implements MergeStep {
    public LeafHashes {
      differing = HashList.checked(differing);
      differing.forEach(branch -> HashTreeComparison.checkLeaves(branch.hashes().length));
    }
  }

  /** Merge step 3: the hashes of the entries in the leaves that differ. */
  record EntryHashes(List<DifferingLeaves> parts) implements MergeStep {
    public EntryHashes {
      parts = List.copyOf(parts);
      Objects.checkIndex(parts.size(), ReplicaDigest.BRANCHES + 1);
    }
  }

  /**
   * Merge steps 4 and 5: the entries that the receiver lacks.
   *
   * @param wanted in step 4, the hashes that the sender lacks, by branch; empty in step 5
   */
  record MissingEntries(List<ReplicaEntry> entries, List<HashList> wanted) implements MergeStep {
    public MissingEntries {
      entries = List.copyOf(entries);
      wanted = HashList.checked(wanted);
    }
  }

  /** Hashes within one branch. */
  record HashList(int branch, long[] hashes) {
    public HashList {
      Objects.checkIndex(branch, ReplicaDigest.BRANCHES);
      requireNonNull(hashes);
    }

    static List<HashList> checked(List<HashList> branches) {
      Objects.checkIndex(branches.size(), ReplicaDigest.BRANCHES + 1);
      return List.copyOf(branches);
    }
  }

  /** For a branch split into {@code leaves}: those that differ, and their entries' hashes. */
  record DifferingLeaves(int leaves, int[] differing, HashList entries) {
    public DifferingLeaves {
      HashTreeComparison.checkLeaves(leaves);
      Arrays.stream(differing).forEach(leaf -> Objects.checkIndex(leaf, leaves));
      requireNonNull(entries);
    }
  }
}
