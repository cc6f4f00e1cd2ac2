package dev.tendril.results;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tendril.api.ApiException;
import dev.tendril.platform.OutageException;

/** Limits the files that are being sent, so that one caller's slow downloads block no other's. */
final class DownloadLimiter {
  private static final int AT_ONCE = 16;
  private static final int FOR_ONE_CALLER = 4;

  private final Multiset<String> owners = HashMultiset.create();

  /** Throws if a limit has been reached. Otherwise {@link #end} must follow. */
  synchronized void begin(String owner) {
    if (owners.count(owner) == FOR_ONE_CALLER) {
      throw new ApiException(
          429, "You are being sent %d files, which is the most.".formatted(FOR_ONE_CALLER));
    }
    if (owners.size() == AT_ONCE) {
      throw new OutageException("%d files are being sent, which is the most.".formatted(AT_ONCE));
    }
    owners.add(owner);
  }

  synchronized void end(String owner) {
    owners.remove(owner);
  }
}
