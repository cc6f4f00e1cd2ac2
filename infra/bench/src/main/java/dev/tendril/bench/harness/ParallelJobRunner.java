package dev.tendril.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs numbered jobs on a fixed number of client threads. */
public final class ParallelJobRunner {
  public interface Job {
    void run(int client, int number) throws Exception;
  }

  private ParallelJobRunner() {}

  /** Blocks until all jobs are done, and rethrows a job's failure. */
  public static void run(int clients, int jobs, Job job)
      throws InterruptedException, ExecutionException {
    AtomicInteger next = new AtomicInteger();
    List<Callable<Integer>> loops = new ArrayList<>();
    for (int each = 0; each < clients; each++) {
      int client = each;
      loops.add(
          () -> {
            for (int number; (number = next.getAndIncrement()) < jobs; ) {
              job.run(client, number);
            }
            return client;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      for (Future<Integer> loop : threads.invokeAll(loops)) {
        loop.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
