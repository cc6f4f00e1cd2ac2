package dev.tendril.filter.shards;

import dev.tendril.model.Source.Shard;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Shares shards among instances by their load. A move costs a pause, so it must be worth it. */
final class Balance {
  /** The load of an idle shard, in readings a second. It makes idle shards spread by number. */
  private static final double IDLE = 10;

  /** A backlog weighs as much as the rate that would clear it in this many seconds. */
  private static final double CLEARING = 10;

  /** After a move, its taker must be this much less busy than its giver was. */
  private static final double LEAST_GAIN = 0.1;

  /**
   * One shard as last measured.
   *
   * @param instance null while no live instance has it
   * @param settled false soon after a move, when its measurements are not to be trusted
   */
  record Standing(
      Shard shard, @Nullable String instance, double rate, long backlog, boolean settled) {
    double load() {
      return IDLE + rate + backlog / CLEARING;
    }
  }

  private final Map<String, Double> loads = new TreeMap<>();
  private final Map<Shard, String> changes = new HashMap<>();

  private Balance() {}

  /** The shards that should change hands, each with its new instance. There must be an instance. */
  static Map<Shard, String> changes(Collection<String> instances, List<Standing> shards) {
    Balance balance = new Balance();
    instances.forEach(instance -> balance.loads.put(instance, 0.0));
    List<Standing> heaviestFirst =
        shards.stream().sorted(Comparator.comparingDouble(Standing::load).reversed()).toList();
    for (Standing shard : heaviestFirst) {
      if (shard.instance() != null) {
        balance.loads.merge(shard.instance(), shard.load(), Double::sum);
      }
    }
    heaviestFirst.stream().filter(shard -> shard.instance() == null).forEach(balance::give);
    heaviestFirst.stream().filter(Standing::settled).forEach(balance::moveIfWorthIt);
    return balance.changes;
  }

  private void moveIfWorthIt(Standing shard) {
    String from = shard.instance();
    if (from == null) {
      return;
    }
    double busy = loads.getOrDefault(from, 0.0);
    double after = idlest().getValue() + shard.load();
    if (after < busy * (1 - LEAST_GAIN)) {
      loads.put(from, busy - shard.load());
      give(shard);
    }
  }

  private void give(Standing shard) {
    String to = idlest().getKey();
    loads.merge(to, shard.load(), Double::sum);
    changes.put(shard.shard(), to);
  }

  private Map.Entry<String, Double> idlest() {
    return loads.entrySet().stream().min(Map.Entry.comparingByValue()).orElseThrow();
  }
}
