package dev.tendril.history.duckdb;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lowers the scheduling priority of threads on Linux, where {@link Thread#setPriority} has no
 * effect. It also reaches threads that native code started.
 */
final class NativeThreadPriority {
  private static final Logger log = LoggerFactory.getLogger(NativeThreadPriority.class);

  /** Such a thread gets a tenth of a busy core, so it still ends on a hub that is never idle. */
  private static final String NICENESS = "10";

  private static volatile boolean unavailable;

  private NativeThreadPriority() {}

  /** Lowers all of this process's threads that have the name. Returns false if it cannot. */
  static boolean lower(String threadName) {
    File[] threads = new File("/proc/self/task").listFiles();
    if (threads == null || unavailable) {
      return false;
    }
    List<String> command = new ArrayList<>(List.of("renice", "-n", NICENESS, "-p"));
    for (File thread : threads) {
      if (hasName(thread, threadName)) {
        command.add(thread.getName());
      }
    }
    try {
      new ProcessBuilder(command)
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start()
          .onExit()
          .join();
      return true;
    } catch (IOException e) {
      unavailable = true;
      log.warn("Long queries may delay alerts, since renice cannot be run: {}", e.getMessage());
      return false;
    }
  }

  private static boolean hasName(File thread, String name) {
    try {
      return Files.readString(thread.toPath().resolve("comm")).strip().equals(name);
    } catch (IOException ended) {
      return false;
    }
  }
}
