package dev.tendril.dens;

import static dev.tendril.dens.CraneWarningSamples.keeping;
import static dev.tendril.dens.CraneWarningSamples.match;
import static dev.tendril.dens.CraneWarningSamples.watch;
import static dev.tendril.model.events.Matches.Kind.ENTER;
import static dev.tendril.model.events.Matches.Kind.EXIT;
import static dev.tendril.model.events.Matches.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dens.SimulatedSite.Agent;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.HandOver;
import dev.tendril.dens.merge.MeshMessage.PushEntries;
import dev.tendril.dens.merge.MeshRole;
import dev.tendril.dens.state.ErasedTimesEntry;
import dev.tendril.dens.state.LateAckEntry;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.PurgedSubjectEntry;
import dev.tendril.dens.state.ReplicaDigest;
import dev.tendril.dens.state.ReplicaEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dens.state.TombstoneRanges;
import dev.tendril.dens.storage.InboxEvictionPolicy;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.model.events.SmileMessageCodec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AgentReplicaTest {
  private final SimulatedSite world = new SimulatedSite(1);
  private final Agent big = world.add("big", new ReplicaSettings(MeshRole.MEDIATOR, 9));
  private final Agent small = world.add("small", new ReplicaSettings(MeshRole.MEDIATOR, 1));
  private final Agent crane =
      world.add("crane", new ReplicaSettings(MeshRole.PUBLISHER, 5), "Crane");
  private final Agent gate = world.add("gate", new ReplicaSettings(MeshRole.SUBSCRIBER, 99));

  @BeforeEach
  void meet() {
    settle();
  }

  @Test
  void ranksMediatorsByStrengthAndPromotesOnlyWhereTheyLack() {
    assertThat(gate.replica.reach().chain()).containsExactly("big", "small");

    big.crash();
    settle();
    assertThat(gate.replica.reach().chain()).containsExactly("small", "crane");

    world.cut(gate);
    settle();
    assertThat(gate.replica.reach().chain()).containsExactly("gate");
  }

  @Test
  void aSubscriptionIsPendingUntilAPublisherComesInReach() {
    world.cut(crane);
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    assertThat(gate.replica.coverage(id))
        .isEqualTo(
            new WatchdogCoverage(false, List.of(), List.of(), List.of("crane"), Set.of("crane")));
    assertThat(crane.replica.assigned()).isEmpty();

    world.cut();
    settle();

    assertThat(gate.replica.coverage(id))
        .isEqualTo(
            new WatchdogCoverage(true, List.of("crane"), List.of("crane"), List.of(), Set.of()));
    assertThat(big.replica.assigned()).isEmpty();
  }

  @Test
  void anAgentThatIsStruckOffIsNotMissed() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    crane.crash();
    settle();
    assertThat(gate.replica.coverage(id).unreachable()).containsExactly("crane");

    gate.replica.retain(Set.of("big", "small", "gate"));

    assertThat(gate.replica.coverage(id).unreachable()).isEmpty();
  }

  @Test
  void aWarningTakesOneHopEvenWhileADeadHeadIsStillBelievedIn() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    inbox(gate, id);
    big.replica = null;

    crane.replica.publish(List.of(match(id, ENTER, "a")));
    world.run(5);

    assertThat(gate.replica.inbox(id, 0, 9).items()).hasSize(1);
  }

  @Test
  void anAgentSaysThatItIsBehindUntilItHasFetchedTheInbox() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    publish(id, ENTER, "a");

    assertThat(gate.replica.inbox(id, 0, 9).behind()).isTrue();
    assertThat(inbox(gate, id).behind()).isFalse();
    assertThat(inbox(gate, id).items()).isEqualTo(inbox(big, id).items()).hasSize(1);
  }

  @Test
  void aPublisherKeepsANotificationUntilEveryMediatorHasIt() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    small.disk.failing = true;
    publish(id, ENTER, "a");
    assertThat(crane.disk.counts(id).waiting()).isOne();

    small.disk.failing = false;
    settle();

    assertThat(crane.disk.counts(id).waiting()).isZero();
    assertThat(small.disk.counts(id).waiting()).isOne();
  }

  @Test
  void aDemotedMediatorHandsOverALongInboxAndSendsItOnce() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(crane);
    settle();
    crane.replica.publish(Collections.nCopies(2_500, match(id, UPDATE, "a")));
    AtomicInteger handed = new AtomicInteger();
    world.wire =
        message -> {
          handed.addAndGet(message instanceof HandOver it ? it.entries().size() : 0);
          return message;
        };

    world.cut();
    settle();

    assertThat(crane.disk.counts(id).waiting()).isZero();
    assertThat(small.disk.entries(ReplicaDigest.ALL))
        .isEqualTo(big.disk.entries(ReplicaDigest.ALL));
    assertThat(big.arrived)
        .hasSize(2_500)
        .isSortedAccordingTo(Comparator.comparing(NotificationEntry::key));
    assertThat(handed).hasValue(0);
  }

  @Test
  void roundsDoNotMultiplyOverASlowLink() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    crane.crash();
    gate.crash();
    world.cut(small);
    big.replica.publish(Collections.nCopies(10_000, match(id, UPDATE, "a")));
    AtomicInteger sent = new AtomicInteger();
    world.wire =
        message -> {
          sent.addAndGet(
              message instanceof MeshMessage.MissingEntries it ? it.entries().size() : 0);
          return message;
        };
    world.latency = 1_200;

    world.cut();
    world.run(60_000);

    assertThat(small.disk.counts(id).waiting()).isEqualTo(10_000);
    // Both sides open rounds, so each entry may be sent twice.
    assertThat(sent.get()).isLessThanOrEqualTo(20_010);
  }

  @Test
  void aNotificationThatOvertakesAnotherIsNotOfferedBeforeIt() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    inbox(gate, id);
    world.wire = message -> message instanceof PushEntries ? null : message;
    crane.replica.publish(List.of(match(id, EXIT, "a")));
    world.wire = message -> message;
    publish(id, ENTER, "a");

    assertThat(gate.arrived).extracting(NotificationEntry::kind).containsExactly(EXIT, ENTER);
  }

  @Test
  void aLaterNotificationDoesNotWaitForOneThatIsOutOfReach() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(big, small, crane);
    publish(id, EXIT, "a");
    world.cut(crane, gate);
    settle();
    publish(id, ENTER, "a");
    assertThat(kinds(gate, id)).containsExactly(ENTER);

    world.cut();
    settle();

    assertThat(kinds(gate, id)).containsExactly(EXIT, ENTER);
  }

  @Test
  void anAcknowledgementThatComesBeforeItsNotificationSurvivesARestart() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(gate);
    publish(id, ENTER, "a");
    gate.replica.acknowledge(id, List.of(inbox(big, id).items().get(0).id()), "alice", "key");
    gate.crash();
    gate.start();

    world.cut();
    settle();

    assertThat(kinds(big, id)).isEmpty();
    assertThat(inbox(big, id).removed()).isZero();
  }

  @Test
  void aReceiptEmptiesTheInboxAndStaysApartFromTheAcknowledgementThatFollowsIt() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    publish(id, ENTER, "a");
    NotificationEntry warning = inbox(gate, id).items().get(0);

    gate.replica.receipt(id, List.of(warning.id()), "phone", "key");
    assertThat(kinds(big, id)).isEmpty();
    assertThat(atHub(warning).fate().acknowledged()).isNull();

    gate.replica.acknowledge(id, List.of(warning.id()), "alice", "key");
    assertThat(atHub(warning).fate().received().label()).isEqualTo("phone");
    assertThat(atHub(warning).fate().acknowledged().label()).isEqualTo("alice");
  }

  @Test
  void anAcknowledgementOfWhatWasFoldedAfterItsReceiptStillReachesTheHub() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    publish(id, ENTER, "a");
    NotificationEntry warning = inbox(gate, id).items().get(0);
    gate.replica.receipt(id, List.of(warning.id()), "phone", "key");
    NotificationEntry received = atHub(warning);
    world.atHub(() -> world.hub.fold(List.of(received), "hub"));
    assertThat(atHub(warning)).isNull();

    gate.replica.acknowledge(id, List.of(warning.id()), "alice", "key");
    atHub(warning);

    assertThat(world.hub.store().over(0, 10))
        .singleElement()
        .isInstanceOfSatisfying(
            LateAckEntry.class, ack -> assertThat(ack.ids()).containsExactly(warning.id()));
  }

  @Test
  void anErasureTakesTheRowsOfItsSubjectAndTimeFromWhatAPartitionKept() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(crane);
    List.of("a", "b", "c").forEach(subject -> publish(id, ENTER, subject));
    world.atHub(
        () -> {
          world.hub.add(
              ErasedTimesEntry.of(
                  "crane/a", CraneWarningSamples.TIME, CraneWarningSamples.TIME.plusSeconds(1)));
          world.hub.add(
              ErasedTimesEntry.of(
                  "crane/b", CraneWarningSamples.TIME.minusSeconds(1), CraneWarningSamples.TIME));
        });
    world.mergeWithHub(big, 4);
    world.cut();
    settle();

    for (Agent agent : List.of(big, gate, crane)) {
      assertThat(inbox(agent, id).items())
          .map(it -> it.match().row() == null)
          .containsExactly(true, false, false);
    }
  }

  @Test
  void anAgentThatUsedAnErasedValueTakesOnlyItsOwnRowsFromEveryReplica() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    List.of("a", "b").forEach(subject -> publish(id, ENTER, subject));
    gate.replica.publish(List.of(match(id, ENTER, "a")));
    settle();
    Instant time = CraneWarningSamples.TIME;
    String node = crane.replica.reach().self();

    crane.replica.eraseRows(
        List.of(ErasedTimesEntry.ofRows(node, "crane/a", time, time.plusSeconds(1))));
    settle();

    for (Agent agent : List.of(big, gate, crane)) {
      inbox(agent, id);
      settle();
      assertThat(inbox(agent, id).items())
          .hasSize(3)
          .filteredOn(it -> it.match().row() == null)
          .map(it -> it.node() + " " + it.match().subjects())
          .containsExactly(node + " [Crane/a]");
      assertThat(agent.replica.erased(SubjectId.parse("Crane/a"), time)).isFalse();
    }
  }

  @Test
  void anUnsubscribeIsNotUndoneByAPartitionThatWentOn() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(crane);
    gate.replica.unsubscribe(id, "key");
    publish(id, ENTER, "a");
    world.mergeWithHub(big, 4);
    world.foldAtHub();
    world.mergeWithHub(big, 4);

    world.cut();
    settle();

    assertThat(crane.replica.subscriptions()).isEmpty();
    assertThat(crane.replica.assigned()).isEmpty();
    assertThat(big.disk.counts(id)).isEqualTo(new ReplicaStore.InboxCounts(0, 1));
  }

  @Test
  void aStreamThatResumesElsewhereSkipsNothingUndelivered() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(small, gate);
    publish(id, ENTER, "a");
    small.replica.publish(List.of(match(id, ENTER, "b")));
    String seen = inbox(small, id).items().get(0).id();
    world.cut();
    settle();
    List<NotificationEntry> both = inbox(big, id).items();
    assertThat(both.get(1).id()).isEqualTo(seen);

    assertThat(big.replica.resumeAfter(id, seen)).isZero();
    big.replica.delivered(id, List.of(both.get(0).id()), "alice");
    assertThat(big.replica.inbox(id, big.replica.resumeAfter(id, seen), 9).items()).isEmpty();
  }

  @Test
  void onceEndsWithTheFirstEnter() {
    UUID id = subscribe(new SubscriptionOptions(false, true, 0, InboxLimits.DEFAULT));
    crane.replica.publish(List.of(match(id, ENTER, "a"), match(id, ENTER, "b")));
    publish(id, EXIT, "a");

    assertThat(kinds(gate, id)).containsExactly(ENTER);
    assertThat(gate.replica.subscription(id).orElseThrow().live()).isFalse();
  }

  @Test
  void latestOnlyKeepsTheAlarmOfTheEnterThatItReplaces() {
    UUID id = subscribe(keeping(InboxEvictionPolicy.LATEST_ONLY, 10, null));
    publish(id, ENTER, "a");
    publish(id, UPDATE, "a");
    publish(id, UPDATE, "a");

    assertThat(kinds(gate, id)).containsExactly(ENTER);
    assertThat(inbox(gate, id).removed()).isEqualTo(2);
  }

  @Test
  void overTheLimitTheLeastImportantGo() {
    UUID id = subscribe(keeping(InboxEvictionPolicy.DROP_LEAST_IMPORTANT, 2, null));
    publish(id, ENTER, "a");
    publish(id, ENTER, "b");
    publish(id, UPDATE, "a");
    publish(id, EXIT, "b");

    assertThat(kinds(gate, id)).containsExactly(ENTER, EXIT);
    assertThat(inbox(gate, id).removed()).isEqualTo(2);
  }

  @Test
  void aLongInboxIsBroughtWithinItsLimitAndKeepsItsAlarm() {
    UUID id = subscribe(keeping(InboxEvictionPolicy.DROP_LEAST_IMPORTANT, 600, null));
    publish(id, ENTER, "a");
    crane.replica.publish(Collections.nCopies(3_000, match(id, UPDATE, "a")));
    settle();

    assertThat(big.disk.counts(id)).isEqualTo(new ReplicaStore.InboxCounts(600, 2_401));
    assertThat(kinds(big, id)).startsWith(ENTER);
  }

  @Test
  void noWrongClockExpiresANotification() {
    UUID id = subscribe(keeping(InboxEvictionPolicy.DROP_OLDEST, 10, Duration.ofMinutes(1)));
    crane.skew = -Duration.ofDays(900).toMillis();
    publish(id, ENTER, "a");
    big.skew = Duration.ofDays(900).toMillis();
    big.crash();
    big.start();
    assertThat(kinds(gate, id)).containsExactly(ENTER);

    world.run(60_000);

    assertThat(kinds(gate, id)).isEmpty();
    assertThat(inbox(gate, id).removed()).isOne();
  }

  @Test
  void tombstonesShrinkToARangeOnEachSideOfWhatStillWaits() {
    UUID id = subscribe(keeping(InboxEvictionPolicy.LATEST_ONLY, 10, null));
    for (int round = 0; round < 10; round++) {
      crane.replica.publish(Collections.nCopies(100, match(id, UPDATE, "a")));
      if (round == 4) {
        publish(id, ENTER, "standing");
      }
      settle();
      world.mergeWithHub(big, 4);
      world.foldAtHub();
      world.mergeWithHub(big, 4);
    }

    assertThat(inbox(small, id).removed()).isEqualTo(999);
    assertThat(small.disk.entries(ReplicaDigest.ALL))
        .hasSize(5) // The advert, the subscription, two that wait, and the tombstones.
        .anyMatch(entry -> entry instanceof TombstoneRanges it && it.serials().size() == 2);
  }

  @Test
  void withNoHubTheHeadFoldsWhatIsPastItsHistory() {
    Agent head =
        world.add("head", new ReplicaSettings(MeshRole.MEDIATOR, 50, 10, Duration.ofMinutes(1)));
    UUID id = subscribe(keeping(InboxEvictionPolicy.LATEST_ONLY, 10, null));
    crane.replica.publish(Collections.nCopies(100, match(id, UPDATE, "a")));
    settle();

    assertThat(head.disk.counts(id)).isEqualTo(new ReplicaStore.InboxCounts(1, 10));
    assertThat(inbox(gate, id).removed()).isEqualTo(99);
    assertThat(head.replica.unrecorded()).isEqualTo(89);
    head.crash();
    head.start();
    assertThat(head.replica.unrecorded()).isEqualTo(89);
  }

  @Test
  void aPurgeReachesWhatAPartitionKeptButNotANewSubjectOfTheSameName() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    world.cut(crane);
    publish(id, ENTER, "a");
    publish(id, EXIT, "a");
    purge("crane/a");
    world.cut();
    settle();
    publish(id, ENTER, "a");

    List<NotificationEntry> left = inbox(gate, id).items();
    assertThat(left).extracting(NotificationEntry::kind).containsExactly(EXIT, ENTER);
    assertThat(left.get(0).match().reason()).isEqualTo(Reason.REMOVED);
    assertThat(left.get(0).match().row()).isNull();
    assertThat(inbox(gate, id).removed()).isOne();

    purge("worker/alice");
    for (Agent agent : world.agents()) {
      assertThat(agent.disk.entries(ReplicaDigest.ALL).toString()).doesNotContain("alice");
    }
  }

  @Test
  void aFailedWriteChangesNothingAndTellsNobody() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    crane.disk.failing = true;
    assertThatThrownBy(() -> publish(id, EXIT, "a"))
        .isInstanceOf(InMemoryReplicaStore.Failure.class);
    crane.disk.failing = false;
    publish(id, ENTER, "a");

    assertThat(kinds(gate, id)).containsExactly(ENTER);
  }

  @Test
  void malformedMessagesAreCountedAndChangeNothing() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    publish(id, ENTER, "a");
    List<ReplicaEntry> before = big.disk.entries(ReplicaDigest.ALL);
    byte[] sound = new PushEntries(before).bytes();
    List<byte[]> bad = new ArrayList<>();
    for (int length = 0; length < sound.length - 1; length += 7) {
      bad.add(Arrays.copyOf(sound, length));
    }
    for (String json :
        List.of(
            "null",
            "{'@type': 'Unheard'}",
            "{'@type': 'Hello'}",
            "{'@type': 'Push', 'entries': [null]}",
            "{'@type': 'Push', 'entries': [{'@type': 'Notification'}]}",
            "{'@type': 'Push', 'entries': [{'@type': 'Folded', 'origin': '0123456789ab', 'serials': [5, 2]}]}",
            "{'@type': 'Summary', 'branches': 3, 'hashes': [1]}",
            "{'@type': 'Leaves', 'differing': [{'branch': 64, 'hashes': [1]}]}",
            "{'@type': 'Leaves', 'differing': [{'branch': 1, 'hashes': []}]}",
            "{'@type': 'Listing', 'parts': [{'leaves': 2, 'differing': [2], 'entries': {'hashes': []}}]}")) {
      bad.add(
          SmileMessageCodec.SMILE.writeValueAsBytes(
              JsonMappers.TEXT.readTree(json.replace('\'', '"'))));
    }

    bad.forEach(bytes -> big.replica.receive("small", bytes));

    assertThat(big.replica.malformed()).isEqualTo(bad.size());
    assertThat(big.disk.entries(ReplicaDigest.ALL)).isEqualTo(before);
  }

  @Test
  void noDamagedByteMakesAReplicaThrow() {
    UUID id = subscribe(SubscriptionOptions.DEFAULT);
    publish(id, ENTER, "a");
    byte[] sound = new PushEntries(big.disk.entries(ReplicaDigest.ALL)).bytes();

    for (int at = 0; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] = (byte) world.random.nextInt(256);
      big.replica.receive("small", damaged);
    }

    assertThat(big.replica.malformed()).isPositive();
  }

  @Test
  void aMergeOfAHundredThousandThatDifferInTenSendsUnderAHundredth() {
    SimulatedSite pair = new SimulatedSite(2);
    Agent one = pair.add("one", new ReplicaSettings(MeshRole.MEDIATOR, 2), "Crane");
    UUID id = one.replica.subscribe(watch("alice"), SubscriptionOptions.DEFAULT).id();
    one.replica.publish(Collections.nCopies(100_000, match(id, UPDATE, "a")));
    List<ReplicaEntry> shared = one.disk.entries(ReplicaDigest.ALL);
    Agent other = pair.add("other", new ReplicaSettings(MeshRole.MEDIATOR, 1), "Crane");
    pair.cut(other);
    other.replica.answer(new MeshMessage.MissingEntries(shared, List.of()));
    List<String> oldest =
        one.replica.inbox(id, 0, 5).items().stream().map(NotificationEntry::id).toList();
    one.replica.acknowledge(id, oldest, "alice", "key");
    other.replica.publish(Collections.nCopies(5, match(id, ENTER, "b")));
    AtomicLong sent = new AtomicLong();
    pair.wire =
        message -> {
          sent.addAndGet(message.bytes().length);
          return message;
        };

    pair.cut();
    pair.run(2_000);

    long state = new PushEntries(shared).bytes().length;
    System.out.printf("The merge sent %d bytes for a state of %d%n", sent.get(), state);
    assertThat(one.disk.entries(ReplicaDigest.ALL).equals(other.disk.entries(ReplicaDigest.ALL)))
        .isTrue();
    assertThat(one.disk.over(0, 99)).hasSizeGreaterThanOrEqualTo(5);
    assertThat(sent.get()).isLessThan(state / 100);
  }

  private UUID subscribe(SubscriptionOptions options) {
    UUID id = gate.replica.subscribe(watch("alice"), options).id();
    settle();
    return id;
  }

  private void publish(UUID id, Kind kind, String row) {
    crane.replica.publish(List.of(match(id, kind, row)));
    settle();
  }

  private void purge(String subject) {
    long number = world.hub.digest().count(ReplicaDigest.COMMON) + 1L;
    world.atHub(
        () -> world.hub.add(new PurgedSubjectEntry(PurgedSubjectEntry.hashOf(subject), number)));
    world.mergeWithHub(big, 4);
    settle();
  }

  private NotificationEntry atHub(NotificationEntry notification) {
    settle();
    world.mergeWithHub(big, 4);
    settle();
    return (NotificationEntry) world.hub.store().get(notification.key());
  }

  private InboxReadResult inbox(Agent at, UUID id) {
    at.replica.inbox(id, 0, 1);
    settle();
    return at.replica.inbox(id, 0, 100);
  }

  private List<Kind> kinds(Agent at, UUID id) {
    return inbox(at, id).items().stream().map(NotificationEntry::kind).toList();
  }

  private void settle() {
    world.run(8_000);
  }
}
