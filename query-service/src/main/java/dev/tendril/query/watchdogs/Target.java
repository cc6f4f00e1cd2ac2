package dev.tendril.query.watchdogs;

import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Caller;
import dev.tendril.model.Json;
import dev.tendril.model.Role;
import dev.tendril.platform.trust.Hashes;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one watchdog watches: a service, or a query. Subscriptions with equal targets share it.
 *
 * @param parameters the types of a query's parameters
 * @param grants the types that a query may read; null for all
 * @param self the type of Self, on which the plan depends
 */
record Target(
    @Nullable String service,
    @Nullable String query,
    Map<String, Type> parameters,
    @Nullable List<String> grants,
    @Nullable String self) {

  Target {
    parameters = new TreeMap<>(parameters);
  }

  String id() {
    return HexFormat.of().formatHex(Hashes.sha256(Json.TEXT.writeValueAsString(this)), 0, 12);
  }

  /** A caller with just these grants, so that the query means what it meant to its subscriber. */
  @Nullable Caller reader() {
    return grants == null
        ? null
        : new Caller("", "", Role.PARTNER, null, null, List.of(), grants, List.of(), false);
  }
}
