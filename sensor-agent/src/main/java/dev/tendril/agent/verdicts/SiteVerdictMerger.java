package dev.tendril.agent.verdicts;

import dev.tendril.agent.watchdogs.SingleAgentVerdict;
import dev.tendril.model.Verdict;
import dev.tendril.model.Verdict.ReasonCode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges the agents' verdicts (warning, unknown or clear) on one subscription. It is clear only if
 * all {@code publishers} recently said so, and the hub too if it may know of other subjects.
 *
 * @param publishers the other reachable agents that receive readings the subscription needs
 * @param beyondSite whether subjects that report to the hub or to another site could match
 */
public record SiteVerdictMerger(
    SingleAgentVerdict own,
    PeerVerdictExchange.PeerAnswers peers,
    List<String> publishers,
    boolean beyondSite) {
  private static final Verdict NO_ANSWER =
      Verdict.unknown(
          ReasonCode.UNREACHABLE, "An agent that reports for this site does not answer.");

  private static final Verdict NO_HUB =
      Verdict.unknown(
          ReasonCode.UNREACHABLE,
          "The hub is out of reach, and some of what this warning needs may be known only there."
              + " To work without it, send every subject and property that the warning reads to an agent.");

  /** Whether the first answers of some publishers may still be on their way. */
  public boolean awaited() {
    return peers.justAsked() && !peers.recent().keySet().containsAll(publishers);
  }

  /** The merged verdict. {@code hub} is called only if needed, and is empty if unreachable. */
  public Verdict with(Supplier<Optional<Verdict>> hub) {
    List<SingleAgentVerdict> all =
        Stream.concat(Stream.of(own), peers.recent().values().stream()).toList();
    List<SingleAgentVerdict> heard = all.stream().filter(part -> !part.idle()).toList();
    boolean needsHub =
        beyondSite || own.selfElsewhere() || all.stream().anyMatch(SingleAgentVerdict::incomplete);
    Verdict atHub = needsHub ? hub.get().orElse(null) : null;
    if (atHub != null && own.selfElsewhere()) {
      // The subscriber's device reports to the hub, so the agents lack its current position.
      return peers.recent().keySet().containsAll(publishers) ? atHub : atHub.and(NO_ANSWER);
    }
    List<Verdict> parts = new ArrayList<>(heard.stream().map(SingleAgentVerdict::verdict).toList());
    if (heard.isEmpty() && atHub == null) {
      parts.add(own.verdict());
    }
    if (needsHub) {
      parts.add(atHub == null ? NO_HUB : atHub);
    }
    if (!peers.recent().keySet().containsAll(publishers)) {
      parts.add(NO_ANSWER);
    }
    // Keep the rows of peers that stopped answering: a dead agent must not end a warning.
    peers.lapsed().values().forEach(rows -> parts.add(Verdict.of(rows, List.of())));
    return merged(parts);
  }

  /** Several nodes may report the same row or reason code. Only the first node's is kept. */
  private static Verdict merged(List<Verdict> parts) {
    Map<List<String>, Verdict.Row> rows = new LinkedHashMap<>();
    Map<ReasonCode, List<Verdict.Reason>> reasons = new EnumMap<>(ReasonCode.class);
    for (Verdict part : parts) {
      part.rows().forEach(row -> rows.putIfAbsent(row.subjects(), row));
      part.reasons().stream()
          .collect(Collectors.groupingBy(Verdict.Reason::code))
          .forEach(reasons::putIfAbsent);
    }
    List<Verdict.Reason> allReasons = reasons.values().stream().flatMap(List::stream).toList();
    Verdict all = Verdict.of(List.copyOf(rows.values()), allReasons);
    int omitted = parts.stream().mapToInt(Verdict::omitted).sum();
    return new Verdict(all.state(), all.rows(), all.reasons(), omitted)
        .limitedTo(Verdict.MOST_ROWS);
  }
}
