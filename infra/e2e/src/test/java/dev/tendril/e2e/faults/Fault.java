package dev.tendril.e2e.faults;

import dev.tendril.e2e.faults.Rig.Pair;
import dev.tendril.e2e.harness.Faults.Outage;
import dev.tendril.e2e.harness.Hub;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A row of the table of faults: its name, whether the rig has it, and how it is inflicted. */
record Fault(String name, boolean fits, Blow blow) {
  /** Returns when the fault has bitten and is due to end. Recovery is timed from then. */
  interface Blow {
    Outage strike(Round round) throws Exception;
  }

  /** The short form, on the shared hub, leaves out what is dear or needs a rig of its own. */
  static List<Fault> table(Rig rig) {
    boolean longForm = rig.isOwn();
    boolean embedded = rig.pair() == Pair.EMBEDDED;
    var table = new ArrayList<Fault>();
    for (String service : Hub.SERVICES) {
      boolean fits = longForm || Set.of("query", "notification").contains(service);
      table.add(new Fault("kill-" + service, fits, round -> round.killService(service)));
    }
    table.addAll(
        List.of(
            new Fault("kill-broker", true, Round::killBroker),
            new Fault("kill-database", true, Round::killDatabase),
            new Fault("kill-everything", longForm, Round::killEverything),
            new Fault("cut-clients", true, Round::cutClients),
            new Fault("cut-broker", rig.brokerLink().isPresent(), Round::cutBroker),
            new Fault("cut-database", true, Round::cutDatabase),
            new Fault("fill-disk", longForm, Round::fillDisk),
            new Fault("memory-alarm", !embedded, Round::raiseMemoryAlarm),
            new Fault("lose-node", rig.pair() == Pair.CLUSTER, Round::loseNode),
            new Fault("overload", longForm, Round::overload)));
    return table;
  }
}
