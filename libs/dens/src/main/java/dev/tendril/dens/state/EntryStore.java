package dev.tendril.dens.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a replica keeps its entries. An entry's position is fixed when it first arrives. */
public interface EntryStore {
  @Nullable Entry get(String key);

  /** Adds the entry, or replaces its older version. */
  void put(Entry entry);

  void remove(String key);

  /** The first entries whose keys are from {@code first} up to {@code end}, by key. */
  List<Entry> range(String first, String end, int limit);

  /** The hashes of a branch's entries, by position. */
  long[] hashes(int branch);

  /** Those of a branch's entries that have one of these hashes, by position. */
  List<Entry> withHashes(int branch, long[] hashes);

  /** The first entries that are {@link Entry.Issued#over}, by position, sparing the newest. */
  List<Entry> over(int spared, int limit);

  void clear(int branch);

  /** Something that the node keeps for itself. */
  byte @Nullable [] note(String name);

  void note(String name, byte[] value);
}
