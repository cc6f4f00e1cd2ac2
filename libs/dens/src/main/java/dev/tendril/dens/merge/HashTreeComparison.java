package dev.tendril.dens.merge;

import dev.tendril.dens.merge.MeshMessage.BranchHashes;
import dev.tendril.dens.merge.MeshMessage.DifferingLeaves;
import dev.tendril.dens.merge.MeshMessage.EntryHashes;
import dev.tendril.dens.merge.MeshMessage.HashList;
import dev.tendril.dens.merge.MeshMessage.LeafHashes;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntryStore;
import dev.tendril.dens.state.ReplicatedEntrySet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the entries in which two replicas differ, by comparing a hash tree from the top. It keeps
 * no state, so a lost step costs only one round, and any hub instance can answer any step.
 *
 * <ol>
 *   <li>{@link BranchHashes}: A sends a hash for each branch.
 *   <li>{@link LeafHashes}: B sends up to 1,024 hashes for each branch that differs.
 *   <li>{@link EntryHashes}: A sends its entries' hashes in each leaf that differs.
 *   <li>{@link MissingEntries}: B sends the entries that A lacks, and asks for those it lacks.
 *   <li>{@link MissingEntries}: A sends those.
 * </ol>
 *
 * <p>Entries are sent in the order in which the sender got them, so inboxes keep their order.
 */
public final class HashTreeComparison {
  private static final int MOST_LEAVES = 1_024;
  private static final int MOST_LISTED = 250_000;

  private HashTreeComparison() {}

  public static BranchHashes open(ReplicatedEntrySet ledger, long branches) {
    IntStream numbers = Arrays.stream(ReplicaDigest.each(branches));
    return new BranchHashes(branches, numbers.mapToLong(ledger.digest()::hash).toArray());
  }

  /**
   * Returns the reply to a step, if one is needed. The caller stores any entries in the step.
   *
   * @param held a bit set of the branches that this side replicates
   */
  public static Optional<MergeStep> answer(ReplicatedEntrySet ledger, long held, MergeStep step) {
    if (step instanceof BranchHashes summary) {
      return Optional.of(leaves(ledger, held, summary));
    }
    if (step instanceof LeafHashes leaves) {
      return listing(ledger.store(), leaves);
    }
    if (step instanceof EntryHashes listing) {
      return Optional.of(difference(ledger.store(), listing));
    }
    BoundedEntryBatch batch = new BoundedEntryBatch();
    List<HashList> wanted = ((MissingEntries) step).wanted();
    wanted.forEach(it -> batch.add(ledger.store(), it.branch(), it.hashes()));
    return batch.entries().isEmpty()
        ? Optional.empty()
        : Optional.of(new MissingEntries(batch.entries(), List.of()));
  }

  static void checkLeaves(int leaves) {
    if (Integer.bitCount(leaves) != 1 || leaves < 1 || leaves > MOST_LEAVES) {
      throw new IllegalArgumentException(leaves + " leaves");
    }
  }

  private static LeafHashes leaves(ReplicatedEntrySet ledger, long held, BranchHashes summary) {
    int[] branches = ReplicaDigest.each(summary.branches());
    long same = 0;
    List<HashList> differing = new ArrayList<>();
    for (int i = 0; i < branches.length; i++) {
      int branch = branches[i];
      if (!ReplicaDigest.has(held, branch)) {
        continue;
      }
      if (ledger.digest().hash(branch) == summary.hashes()[i]) {
        same |= ReplicaDigest.bit(branch);
      } else {
        long[] hashes = ledger.store().hashes(branch);
        // Split n entries into about sqrt(n) leaves, to keep this message and its reply short.
        int leaves = Integer.highestOneBit(1 + 3 * (int) Math.sqrt(hashes.length));
        differing.add(new HashList(branch, split(hashes, Math.min(MOST_LEAVES, leaves))));
      }
    }
    return new LeafHashes(same, differing);
  }

  private static Optional<MergeStep> listing(ReplicaEntryStore store, LeafHashes theirs) {
    List<DifferingLeaves> parts = new ArrayList<>();
    int listed = 0;
    for (HashList branch : theirs.differing()) {
      if (listed >= MOST_LISTED) {
        break;
      }
      int leaves = branch.hashes().length;
      long[] hashes = store.hashes(branch.branch());
      long[] mine = split(hashes, leaves);
      int[] differing =
          IntStream.range(0, leaves).filter(leaf -> mine[leaf] != branch.hashes()[leaf]).toArray();
      long[] entries = within(hashes, leaves, differing);
      parts.add(new DifferingLeaves(leaves, differing, new HashList(branch.branch(), entries)));
      listed += entries.length;
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(new EntryHashes(parts));
  }

  private static MissingEntries difference(ReplicaEntryStore store, EntryHashes listing) {
    BoundedEntryBatch batch = new BoundedEntryBatch();
    List<HashList> wanted = new ArrayList<>();
    int room = BoundedEntryBatch.MAX_ENTRIES;
    for (DifferingLeaves part : listing.parts()) {
      int branch = part.entries().branch();
      long[] theirs = part.entries().hashes();
      long[] mine = within(store.hashes(branch), part.leaves(), part.differing());
      batch.add(store, branch, without(mine, theirs, BoundedEntryBatch.MAX_ENTRIES));
      long[] lacking = without(theirs, mine, room);
      wanted.add(new HashList(branch, lacking));
      room -= lacking.length;
    }
    return new MissingEntries(batch.entries(), wanted);
  }

  private static long[] split(long[] hashes, int count) {
    long[] leaves = new long[count];
    for (long hash : hashes) {
      leaves[leaf(hash, count)] ^= hash;
    }
    return leaves;
  }

  private static long[] within(long[] hashes, int count, int[] leaves) {
    boolean[] chosen = new boolean[count];
    for (int leaf : leaves) {
      chosen[leaf] = true;
    }
    return Arrays.stream(hashes).filter(hash -> chosen[leaf(hash, count)]).toArray();
  }

  private static long[] without(long[] hashes, long[] others, int limit) {
    long[] sorted = others.clone();
    Arrays.sort(sorted);
    return Arrays.stream(hashes)
        .filter(hash -> Arrays.binarySearch(sorted, hash) < 0)
        .limit(limit)
        .toArray();
  }

  private static int leaf(long hash, int count) {
    return (int) hash & (count - 1);
  }
}
