package dev.tendril.dens;

import dev.tendril.dens.merge.MeshMessage.InstallWatchdogs;
import dev.tendril.dens.state.PublishedTypesEntry;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tracks which watchdogs (standing queries) the leading agent has assigned to each agent. */
final class WatchdogAssignments {
  private final Map<UUID, Set<String>> needs = new HashMap<>();
  private final Set<UUID> assigned = new TreeSet<>();
  private @Nullable Set<String> enrolled;

  static Set<String> lowerCased(Set<String> types) {
    return types.stream().map(NameRules::fold).collect(Collectors.toUnmodifiableSet());
  }

  /** Records the types that a subscription reads. Returns whether they changed. */
  boolean need(UUID subscription, Set<String> types) {
    Set<String> wanted = lowerCased(types);
    return !wanted.equals(needs.put(subscription, wanted));
  }

  /** Adds assignments; true if any is new. Removes none, so a new leader stops no watchdog. */
  boolean assign(List<UUID> subscriptions) {
    return assigned.addAll(subscriptions);
  }

  void forget(UUID subscription) {
    needs.remove(subscription);
    assigned.remove(subscription);
  }

  void retain(Set<String> agents) {
    enrolled = Set.copyOf(agents);
  }

  List<SubscriptionEntry> assigned(SubscriptionIndex index) {
    return assigned.stream()
        .map(index::subscription)
        .filter(subscription -> subscription != null && subscription.live())
        .map(Objects::requireNonNull)
        .toList();
  }

  /** Run by the leading agent: asks another agent to start the watchdogs that it lacks. */
  void request(
      String member, SubscriptionIndex index, ReachableAgentRanking peers, PeerTransport network) {
    PublishedTypesEntry advert = index.advert(member);
    Set<UUID> running = peers.of(member).installed();
    List<UUID> lacking = new ArrayList<>();
    for (SubscriptionEntry subscription : index.subscriptions()) {
      UUID id = subscription.id();
      if (subscription.live() && !running.contains(id) && advert.offersAny(typesOf(id))) {
        lacking.add(id);
      }
    }
    if (member.equals(peers.self())) {
      assign(lacking);
    } else if (!lacking.isEmpty()) {
      network.send(member, new InstallWatchdogs(lacking));
    }
  }

  WatchdogCoverage coverage(UUID id, SubscriptionIndex index, ReachableAgentRanking membership) {
    Set<String> types = typesOf(id);
    Set<String> unpublished = new TreeSet<>(types);
    List<String> publishers = new ArrayList<>();
    List<String> watching = new ArrayList<>();

    for (String member : membership.members()) {
      PublishedTypesEntry advert = index.advert(member);
      unpublished.removeAll(advert.types());
      if (membership.of(member).installed().contains(id)) {
        watching.add(member);
      }
      if (advert.offersAny(types)) {
        publishers.add(member);
      }
    }
    boolean active = watching.containsAll(publishers) && !types.isEmpty() && unpublished.isEmpty();
    List<String> unreachable =
        index.adverts().stream()
            .filter(advert -> advert.offersAny(types))
            .map(PublishedTypesEntry::node)
            .filter(node -> !membership.members().contains(node))
            .filter(node -> enrolled == null || enrolled.contains(node))
            .toList();
    return new WatchdogCoverage(active, publishers, watching, unreachable, unpublished);
  }

  private Set<String> typesOf(UUID subscription) {
    return needs.getOrDefault(subscription, Set.of());
  }
}
