package dev.tendril.agent.watchdogs;

import dev.tendril.agent.site.CompiledSiteCharter;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.verdicts.PeerVerdictExchange;
import dev.tendril.agent.verdicts.PeerVerdictRequest;
import dev.tendril.agent.verdicts.SiteVerdictMerger;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SiteCharter;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.Verdict;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.SmileMessageCodec;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Several agents' watchdogs on real databases, with a simulated network and a test clock. */
final class SimulatedSite implements AutoCloseable {
  static final SubjectId ALICE = SubjectId.parse("Worker/alice");
  private static final Duration TICK = Duration.ofMillis(500);

  private final Path folder;
  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<String, WatchRequest> subscriptions = new LinkedHashMap<>();
  private final List<String> heard = new ArrayList<>();
  private final Deque<Runnable> underWay = new ArrayDeque<>();
  private Instant now = Instant.parse("2026-05-01T08:00:00Z");
  private CompiledSiteCharter rules;
  private SiteSubjectFacts facts = new SiteSubjectFacts(List.of(), Map.of());
  private boolean split;
  private boolean hubInReach;
  Match last;
  long room = 20_000_000;

  /** What the hub says when an agent asks; empty while it is out of reach. */
  Optional<Verdict> hubVerdict = Optional.empty();

  /** Whether the next message between agents is lost. */
  BooleanSupplier loses = () -> false;

  SimulatedSite(Path folder) {
    this.folder = folder;
    define(Map.of());
  }

  final class Node {
    final String name;
    AgentDatabase store;
    AgentWatchdogRunner watchdogs;
    Duration skew = Duration.ZERO;
    private final Set<String> changed = new HashSet<>();
    private PeerVerdictExchange verdicts;
    private boolean hearsCranes;

    /** Whether it is dead. The others are not told, as in the seconds before they notice. */
    boolean down;

    /** Whether the agent's link has failed while it keeps running. The others are not told. */
    boolean apart;

    Node(String name) {
      this.name = name;
      open();
    }

    /** Returns the subscriptions that the reading is marked for. */
    List<String> hears(String subject, Map<String, Object> values) {
      SubjectId id = SubjectId.parse(subject);
      hearsCranes |= Set.of("Crane", "Zone").contains(id.type());
      now = now.plusMillis(1);
      Reading reading = new Reading(id.id(), now.plus(skew), 0, ItemValues.of(values));
      ReadingSource source = new ReadingSource(id.type(), id.type(), null, 1, null, 0);
      OutboxBatch passed = watchdogs.pass(source, OutboxBatch.of(source.name(), List.of(reading)));
      settle();
      return passed.readings().get(0).marksOrNone().evaluated();
    }

    List<String> hears(String subject, double metresNorth) {
      return hears(subject, at(metresNorth));
    }

    Verdict verdict(String subscription) {
      PlannedSubscription order =
          PlannedSubscription.plan(subscription, subscriptions.get(subscription), rules);
      PeerVerdictRequest question = new PeerVerdictRequest(subscription, false);
      verdicts.latest(question, order.trust());
      settle();
      List<String> publishers =
          nodes.values().stream()
              .filter(it -> it.hearsCranes && !it.equals(this))
              .map(it -> it.name)
              .toList();
      return new SiteVerdictMerger(
              watchdogs.verdict(subscription, false),
              verdicts.latest(question, order.trust()),
              publishers,
              order.reachesBeyondSite(facts))
          .with(() -> hubVerdict);
    }

    void restart() {
      down = false;
      store.close();
      open();
      arrange();
    }

    private void open() {
      store = new AgentDatabase(folder.resolve(name));
      Clock clock = ((InstantSource) () -> now.plus(skew)).withZone(ZoneOffset.UTC);
      var outlets =
          new AgentWatchdogRunner.Callbacks(
              matches -> send(() -> matches.forEach(match -> deliver(this, match))),
              gossip -> send(() -> peers(this).forEach(peer -> peer.overhear(name, gossip))),
              changed::addAll);
      watchdogs = new AgentWatchdogRunner(name, store, clock, () -> rules, room, outlets);
      verdicts =
          new PeerVerdictExchange(
              () -> now.toEpochMilli(),
              question -> watchdogs.verdict(question.subscription(), question.realNames()),
              new PeerVerdictExchange.Callbacks(
                  message -> nodes.keySet().forEach(peer -> tell(peer, message)),
                  this::tell,
                  subscription -> {}));
    }

    private void tell(String to, PeerVerdictExchange.Message message) {
      String json = JsonMappers.TEXT.writeValueAsString(message);
      Node peer = nodes.get(to);
      if (peers(this).contains(peer) && !loses.getAsBoolean()) {
        underWay.add(
            () ->
                peer.verdicts.receive(
                    name, JsonMappers.TEXT.readValue(json, PeerVerdictExchange.Message.class)));
      }
    }

    private void answer() {
      Set<String> news = Set.copyOf(changed);
      changed.clear();
      verdicts.work(news);
    }

    private void send(Runnable delivery) {
      store.afterCommit(() -> underWay.add(delivery));
    }

    private void overhear(String from, SubjectGossipMessage gossip) {
      byte[] bytes = SmileMessageCodec.SMILE.writeValueAsBytes(gossip);
      if (!loses.getAsBoolean()) {
        watchdogs.applyGossip(
            from, SmileMessageCodec.SMILE.readValue(bytes, SubjectGossipMessage.class));
      }
    }
  }

  static Map<String, Object> at(double metresNorth) {
    return Map.of("location", new Point(Math.toDegrees(metresNorth / Point.EARTH_RADIUS), 1));
  }

  Node node(String name) {
    Node node = new Node(name);
    nodes.put(name, node);
    arrange();
    return node;
  }

  /** Puts these services in force, by name, with a source's algorithm if one is given. */
  void define(Map<String, String> services, String... algorithm) {
    Map<String, ValueKind> items =
        Map.of("location", ValueKind.POINT, "pulse", ValueKind.NUMBER, "model", ValueKind.TEXT);
    Duration fresh = Duration.ofSeconds(30);
    TypeCatalog catalog =
        new TypeCatalog(
            List.of(
                new SubjectType("Worker", null, fresh, items, Map.of()),
                new SubjectType(
                    "Crane",
                    null,
                    fresh,
                    items,
                    Map.of(),
                    new StalenessSettings(false, null, List.of("model")),
                    Map.of()),
                new SubjectType(
                    "Zone",
                    null,
                    null,
                    Map.of("area", ValueKind.POLYGON),
                    Map.of(),
                    new StalenessSettings(true, null, List.of()),
                    Map.of()),
                new SubjectType("Patient", null, null, items, Map.of())));
    List<JsonNode> definitions = new ArrayList<>();
    services.forEach(
        (name, query) ->
            definitions.add(
                JsonMappers.TEXT.valueToTree(
                    new DplServiceDefinition(name, 1, now, null, Map.of(), query, null))));
    rules =
        new CompiledSiteCharter(
            new SiteCharter(
                1,
                Map.of("hash", caller()),
                List.of(),
                List.of(),
                catalog,
                List.of(),
                algorithm.length == 0 ? Map.of() : Map.of(algorithm[0], algorithm[1]),
                definitions,
                facts));
    arrange();
  }

  /** Adds the hub's facts about the site's subjects to the charter. */
  void hubKnows(Map<String, Double> elsewhere, SiteSubjectFacts.SubjectFacts... notes) {
    facts = new SiteSubjectFacts(List.of(notes), elsewhere);
    rules = new CompiledSiteCharter(rules.charter().with(facts));
    arrange();
  }

  Instant now() {
    return now;
  }

  /** Subscribes Alice to a query, or to a service if the text is one word. */
  void subscribe(String id, String what) {
    boolean query = what.contains(" ");
    subscriptions.put(
        id,
        new WatchRequest(
            query ? what : null, query ? null : what, Map.of(), ALICE, caller(), caller(), "salt"));
    arrange();
  }

  void split(boolean apart) {
    split = apart;
    arrange();
  }

  void hubInReach(boolean inReach) {
    hubInReach = inReach;
    arrange();
  }

  /** Delivers a notification from the hub to every agent. */
  void hubSays(String subscription, Matches.Kind kind, String... subjects) {
    List<SubjectId> row = Stream.of(subjects).map(SubjectId::parse).toList();
    String key = row.equals(List.of(ALICE)) ? NotificationRedactor.SELF : "row";
    Match match =
        new Match(subscription, 1, kind, null, null, now, List.of(), row, key, null, null, null);
    nodes.values().forEach(node -> node.watchdogs.arrived(Matches.HUB, match));
  }

  /** Answers, as the hub, each agent that asks for Alice's newest state. */
  void hubHearsAlice(double metresNorth) {
    now = now.plusMillis(1);
    for (Node node : nodes.values()) {
      if (node.watchdogs.missed(false).containsKey(ALICE)) {
        node.watchdogs.yieldToHub(
            List.of(SubjectState.of(ALICE, now, now, ItemValues.of(at(metresNorth)))));
      }
    }
    settle();
  }

  /** Lets a long time go by in one tick. */
  void skip(Duration time) {
    now = now.plus(time);
    pass(1);
  }

  void pass(int seconds) {
    for (int tick = 0; tick < 2 * seconds; tick++) {
      now = now.plus(TICK);
      running().forEach(node -> node.watchdogs.tick(TICK));
      settle();
    }
  }

  /** The notifications since the last call, as "node kind [reason] ids". */
  List<String> heard() {
    List<String> taken = List.copyOf(heard);
    heard.clear();
    return taken;
  }

  @Override
  public void close() {
    nodes.values().forEach(node -> node.store.close());
  }

  private static ApiCaller caller() {
    List<String> types = List.of("Worker", "Crane", "Patient", "Zone");
    return new ApiCaller(
        "k", "Alice", KeyRole.PARTNER, ALICE, "site", List.of(), types, List.of(), false);
  }

  private void arrange() {
    List<PlannedSubscription> fit = new ArrayList<>();
    Set<String> unfit = new HashSet<>();
    subscriptions.forEach(
        (id, request) -> {
          try {
            fit.add(PlannedSubscription.plan(id, request, rules));
          } catch (BadInputException e) {
            unfit.add(id);
          }
        });
    for (Node node : running()) {
      Set<String> peers = peers(node).stream().map(peer -> peer.name).collect(Collectors.toSet());
      Set<String> covered = split ? Set.of() : Set.copyOf(subscriptions.keySet());
      node.watchdogs.setPartition(
          new ReachableNodes(peers, node.name.equals("a"), hubInReach, covered));
      node.watchdogs.run(SiteSubscriptionPlans.of(rules, fit, unfit));
      node.watchdogs.resend();
    }
    settle();
  }

  private List<Node> peers(Node node) {
    return running().stream()
        .filter(other -> !split && !node.apart && !other.apart && !other.equals(node))
        .toList();
  }

  private List<Node> running() {
    return nodes.values().stream().filter(node -> !node.down).toList();
  }

  private void settle() {
    do {
      while (!underWay.isEmpty()) {
        underWay.remove().run();
      }
      running().forEach(Node::answer);
    } while (!underWay.isEmpty());
  }

  private void deliver(Node from, Match match) {
    last = match;
    peers(from).forEach(peer -> peer.watchdogs.arrived(from.name, match));
    heard.add(
        Stream.concat(
                Stream.of(from.name, match.kind(), match.reason()).filter(Objects::nonNull),
                match.involved().stream().map(SubjectId::id))
            .map(Object::toString)
            .collect(Collectors.joining(" ")));
  }
}
