package dev.tendril.bench.proximity;

import com.sun.management.OperatingSystemMXBean;
import dev.tendril.bench.proximity.Contender.Crossing;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;

/**
 * A contender on a site of its own, and the processor time that it has used: the thread's time
 * inside the contender, and all that other threads, the garbage collector above all, did meanwhile.
 * Waiting for a core is not counted, so a busy machine gives much the same figures.
 */
final class Lane {
  private static final int BATCH = 500;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final OperatingSystemMXBean PROCESS =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final Site site;
  private final Contender contender;
  private long nanos;
  private long updates;

  Lane(Site site, Contender contender) {
    this.site = site;
    this.contender = contender;
  }

  List<Crossing> run(int moves) {
    List<Crossing> crossings = new ArrayList<>();
    long elsewhere = otherThreads();
    for (int done = 0; done < moves; done += BATCH) {
      Runnable work = contender.prepare(site.next(BATCH));
      long start = THREADS.getCurrentThreadCpuTime();
      work.run();
      nanos += THREADS.getCurrentThreadCpuTime() - start;
      updates += BATCH;
      crossings.addAll(contender.takeCrossings());
    }
    nanos += otherThreads() - elsewhere;
    return crossings;
  }

  void reset() {
    nanos = 0;
    updates = 0;
  }

  double updatesPerSecond() {
    return updates * 1e9 / (double) nanos;
  }

  private static long otherThreads() {
    return PROCESS.getProcessCpuTime() - THREADS.getCurrentThreadCpuTime();
  }
}
