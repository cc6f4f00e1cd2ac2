package dev.tendril.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.tendril.e2e.faults.FaultTestbed.Pair;
import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.TestHubs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.opentest4j.TestAbortedException;

/** Rounds of faults under load; docs/faults.md describes the properties that shape them. */
@ResourceLock(TestHubs.FAULTS)
@Tag(DebianServers.SECOND_PASS)
class FaultsIT {
  private static final String PAIR = System.getProperty("faults.pair");
  private static final String ONLY = System.getProperty("faults.only", ".*");
  private static final long SEED = Long.getLong("faults.seed", 1);

  private final Random random = new Random(SEED);
  private FaultTestbed testbed;
  private FaultWorkload load;
  private boolean broken;

  @TestFactory
  Stream<DynamicTest> nothingIsLostRepeatedOrInvented() throws IOException {
    assumeFalse(TestHubs.ATTACHED);
    testbed =
        PAIR == null
            ? FaultTestbed.of(TestHubs.withSeparateServices())
            : FaultTestbed.own(Pair.valueOf(PAIR.toUpperCase(Locale.ROOT)));
    List<FaultCase> faults = schedule();
    load = new FaultWorkload(testbed, random);
    System.out.printf("%d rounds on %s with seed %d%n", faults.size(), testbed.pair(), SEED);
    return IntStream.range(0, faults.size())
        .mapToObj(i -> dynamicTest(faults.get(i).name(), () -> run(i + 1, faults.get(i))));
  }

  @AfterEach
  void end() {
    try (FaultTestbed closedLast = testbed;
        FaultWorkload closed = load) {
      if (load != null && !broken) {
        load.removeFromHub();
      }
    }
  }

  /** Every fault once, in a seeded order, before any comes again. */
  private List<FaultCase> schedule() {
    var table = new ArrayList<>(FaultCase.table(testbed));
    table.removeIf(fault -> !fault.fits() || !fault.name().matches(ONLY));
    assertThat(table).as("The faults of this rig that match %s", ONLY).isNotEmpty();
    int rounds = Integer.getInteger("faults.rounds", table.size());
    var faults = new ArrayList<FaultCase>();
    while (faults.size() < rounds) {
      Collections.shuffle(table, random);
      faults.addAll(table);
    }
    return faults.subList(0, rounds);
  }

  private void run(int number, FaultCase fault) throws Exception {
    assumeFalse(broken, "An earlier round failed");
    String outcome = "FAILED";
    broken = true;
    try {
      outcome = new FaultRound(number, testbed, load, random).run(fault);
      broken = false;
    } catch (TestAbortedException skipped) {
      outcome = "skipped: " + skipped.getMessage();
      broken = false;
      throw skipped;
    } finally {
      System.out.printf("Round %2d  %-24s %s%n", number, fault.name(), outcome);
    }
  }
}
