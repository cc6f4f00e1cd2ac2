package dev.tendril.dens;

import static java.util.Objects.requireNonNull;

import dev.tendril.dens.merge.MeshMessage.Hello;
import dev.tendril.dens.merge.MeshRole;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Ranks the reachable agents by the status message (hello) that each sends. The top few are the
 * mediators, which store every inbox. Every agent derives the same ranking, so there is no vote.
 */
final class ReachableAgentRanking {
  private static final int MAX_MEDIATORS = 3;

  /** Two copies survive the loss of one mediator. */
  private static final int MIN_MEDIATORS = 2;

  private static final Comparator<Hello> RANK =
      Comparator.comparing(Hello::duty).thenComparing(Hello::strength, Comparator.reverseOrder());

  private final String self;
  private final Map<String, Hello> heard = new HashMap<>();
  private SortedSet<String> view = new TreeSet<>();
  private Hello own;
  private List<String> members = List.of();
  private List<String> chain = List.of();
  private @Nullable String hubLink;

  ReachableAgentRanking(String self, Hello own) {
    this.self = self;
    this.own = own;
    rank();
  }

  String self() {
    return self;
  }

  Hello own() {
    return own;
  }

  /** The peers that the transport can reach, whether or not they have sent a hello. */
  Set<String> view() {
    return view;
  }

  /** This node and the peers that have sent a hello, highest rank first. */
  List<String> members() {
    return members;
  }

  List<String> chain() {
    return chain;
  }

  Hello of(String member) {
    return member.equals(self) ? own : requireNonNull(heard.get(member));
  }

  boolean isMediator() {
    return chain.contains(self);
  }

  boolean isHead() {
    return chain.get(0).equals(self);
  }

  boolean reachesHub() {
    return hubLink != null;
  }

  /** Whether this node stores every inbox: as a mediator, or as the top node with a hub link. */
  boolean holdsAll() {
    return isMediator() || self.equals(hubLink);
  }

  List<String> awaitingHello() {
    return members.size() > view.size()
        ? List.of()
        : view.stream().filter(peer -> !heard.containsKey(peer)).toList();
  }

  void setReachable(Set<String> reachable) {
    view.stream().filter(peer -> !reachable.contains(peer)).forEach(heard::remove);
    view = new TreeSet<>(reachable);
    view.remove(self);
    rank();
  }

  /** Returns whether the hello differs from that node's previous one. */
  boolean recordHello(String node, Hello hello) {
    Hello before = node.equals(self) ? own : heard.put(node, hello);
    if (node.equals(self)) {
      own = hello;
    }
    if (before == null
        || before.duty() != hello.duty()
        || before.strength() != hello.strength()
        || before.uplink() != hello.uplink()) {
      rank();
    }
    return !hello.equals(before);
  }

  private void rank() {
    List<String> ranked = new ArrayList<>(List.of(self));
    view.stream().filter(heard::containsKey).forEach(ranked::add);
    ranked.sort(Comparator.comparing(this::of, RANK).thenComparing(Comparator.naturalOrder()));
    members = List.copyOf(ranked);
    hubLink = members.stream().filter(member -> of(member).uplink()).findFirst().orElse(null);
    int length = 1;
    for (int place = 1; place <= members.size(); place++) {
      MeshRole duty = of(members.get(place - 1)).duty();
      if ((duty == MeshRole.MEDIATOR && place <= MAX_MEDIATORS)
          || (duty == MeshRole.PUBLISHER && place <= MIN_MEDIATORS)) {
        length = place;
      }
    }
    chain = members.subList(0, length);
  }
}
