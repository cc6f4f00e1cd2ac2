package dev.tendril.e2e.faults;

import dev.tendril.e2e.faults.FaultTestbed.Pair;
import dev.tendril.e2e.harness.FaultInjector.Outage;
import dev.tendril.e2e.harness.HubProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A row of the table of faults: its name, whether the testbed supports it, and how to inject it.
 */
record FaultCase(String name, boolean fits, Injection injection) {
  /** Returns once the fault has taken effect. Recovery is timed from then. */
  interface Injection {
    Outage inject(FaultRound round) throws Exception;
  }

  /**
   * On one of the suite's hubs, the slow faults and those that need a proxy or a disk are left out.
   */
  static List<FaultCase> table(FaultTestbed testbed) {
    boolean longForm = testbed.isOwn();
    boolean embedded = testbed.pair() == Pair.EMBEDDED;
    var table = new ArrayList<FaultCase>();
    for (String service : HubProcess.SERVICES) {
      boolean fits = longForm || Set.of("query", "notification").contains(service);
      table.add(new FaultCase("kill-" + service, fits, round -> round.killService(service)));
    }
    table.addAll(
        List.of(
            new FaultCase("kill-broker", true, FaultRound::killBroker),
            new FaultCase("kill-database", longForm, FaultRound::killDatabase),
            new FaultCase(
                "kill-database-compacting",
                true,
                round -> round.duringCompaction(FaultRound::killDatabase)),
            new FaultCase(
                "kill-lifelog-compacting",
                testbed.hub().isSplit(),
                round -> round.duringCompaction(same -> same.killService("lifelog"))),
            new FaultCase("kill-everything", longForm, FaultRound::killEverything),
            new FaultCase("cut-clients", true, FaultRound::cutClients),
            new FaultCase("cut-broker", testbed.brokerLink().isPresent(), FaultRound::cutBroker),
            new FaultCase("cut-database", true, FaultRound::cutDatabase),
            new FaultCase("fill-disk", longForm, FaultRound::fillDisk),
            new FaultCase("memory-alarm", !embedded, FaultRound::raiseMemoryAlarm),
            new FaultCase("lose-node", testbed.pair() == Pair.CLUSTER, FaultRound::loseNode),
            new FaultCase("overload", longForm, FaultRound::overload)));
    return table;
  }
}
