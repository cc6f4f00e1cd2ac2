package dev.tendril.e2e.faults;

import static java.util.function.Predicate.not;

import dev.tendril.e2e.faults.Rig.Pair;
import dev.tendril.e2e.harness.Faults.Outage;
import dev.tendril.e2e.harness.Hub;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A row of the table of faults: its name, the rigs that have it, and how it is inflicted. */
record Fault(String name, Predicate<Rig> fits, Blow blow) {
  /** Returns when the fault has bitten and is due to end. Recovery is timed from then. */
  interface Blow {
    Outage strike(Round round) throws Exception;
  }

  /** For faults that are dear, or that need a rig of their own. */
  private static final Predicate<Rig> LONG_FORM = Rig::isOwn;

  private static final Predicate<Rig> ALWAYS = rig -> true;
  private static final Predicate<Rig> EMBEDDED = rig -> rig.pair() == Pair.EMBEDDED;

  static List<Fault> table() {
    var table = new ArrayList<Fault>();
    for (String service : Hub.SERVICES) {
      boolean always = Set.of("query", "notification").contains(service);
      table.add(
          new Fault("kill-" + service, always ? ALWAYS : LONG_FORM, r -> r.killService(service)));
    }
    table.addAll(
        List.of(
            new Fault("kill-broker", ALWAYS, Round::killBroker),
            new Fault("kill-database", ALWAYS, Round::killDatabase),
            new Fault("kill-everything", LONG_FORM, Round::killEverything),
            new Fault("cut-clients", ALWAYS, Round::cutClients),
            new Fault("cut-broker", rig -> rig.brokerLink().isPresent(), Round::cutBroker),
            new Fault("cut-database", ALWAYS, Round::cutDatabase),
            new Fault("fill-disk", LONG_FORM, Round::fillDisk),
            new Fault("memory-alarm", not(EMBEDDED), Round::raiseMemoryAlarm),
            new Fault("lose-node", rig -> rig.pair() == Pair.CLUSTER, Round::loseNode),
            new Fault("overload", LONG_FORM.or(EMBEDDED), Round::overload)));
    return table;
  }
}
