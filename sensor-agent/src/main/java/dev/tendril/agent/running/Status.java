package dev.tendril.agent.running;

import dev.tendril.api.Problem;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/** How the agent is doing. Its port serves this, and the hub's topology shows it. */
public final class Status {
  private static final Logger log = System.getLogger("agent");
  private static final int LONGEST_FAULT = 500;

  private final Map<String, LongAdder> counters = new ConcurrentHashMap<>();
  private final Map<String, LongSupplier> gauges = new ConcurrentHashMap<>();
  private final Map<String, String> faults = new ConcurrentSkipListMap<>();

  /** A count since the start. Name it {@code part.what}, such as {@code camera.skipped}. */
  public LongAdder counter(String name) {
    return counters.computeIfAbsent(name, first -> new LongAdder());
  }

  /** A figure of the moment. It must be quick to get. */
  public void gauge(String name, LongSupplier value) {
    gauges.put(name, value);
  }

  /**
   * Says that something is broken until it is {@link #mended}. It is logged once, so call it
   * freely. The message reaches the hub: leave out secrets, and whatever a purge would have to
   * find.
   */
  public void fault(String what, String message) {
    String text = Names.storable(message.substring(0, Math.min(message.length(), LONGEST_FAULT)));
    if (faults.put(what, text) == null) {
      log.log(Level.WARNING, what + ": " + text);
    }
  }

  /**
   * The same for an exception. One that is not a refusal is a fault in Tendril, and has a stack.
   */
  public void fault(String what, RuntimeException failure) {
    boolean expected = failure instanceof Invalid || failure instanceof Problem;
    if (!expected && !faults.containsKey(what)) {
      log.log(Level.ERROR, what + " failed", failure);
    }
    fault(what, expected ? String.valueOf(failure.getMessage()) : failure.toString());
  }

  public void mended(String what) {
    if (faults.remove(what) != null) {
      log.log(Level.INFO, what + " works again");
    }
  }

  public Map<String, Long> figures() {
    Map<String, Long> figures = new TreeMap<>();
    counters.forEach((name, count) -> figures.put(name, count.sum()));
    gauges.forEach((name, value) -> figures.put(name, value.getAsLong()));
    return figures;
  }

  public Map<String, String> faults() {
    return new TreeMap<>(faults);
  }
}
