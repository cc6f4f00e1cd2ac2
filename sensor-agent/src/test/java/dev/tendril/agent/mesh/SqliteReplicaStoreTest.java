package dev.tendril.agent.mesh;

import static dev.tendril.agent.mesh.Samples.inbox;
import static dev.tendril.agent.mesh.Samples.match;
import static dev.tendril.agent.mesh.Samples.subscribe;
import static dev.tendril.model.events.Matches.Kind.ENTER;
import static dev.tendril.model.events.Matches.Kind.EXIT;
import static dev.tendril.model.events.Matches.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.InboxReadResult;
import dev.tendril.dens.ReplicaSettings;
import dev.tendril.dens.WallAndMonotonicClocks;
import dev.tendril.dens.merge.MeshMessage;
import dev.tendril.dens.merge.MeshMessage.MergeStep;
import dev.tendril.dens.merge.MeshMessage.MissingEntries;
import dev.tendril.dens.merge.MeshRole;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.storage.InboxEvictionPolicy;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.model.BadInputException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteReplicaStoreTest {
  private static final ReplicaSettings SETTINGS =
      new ReplicaSettings(MeshRole.MEDIATOR, 1, 5, Duration.ofMinutes(1));

  @TempDir Path folder;
  private final Map<String, AgentDatabase> stores = new HashMap<>();
  private long millis;

  @AfterEach
  void close() {
    stores.values().forEach(AgentDatabase::close);
  }

  @Test
  void anInboxItsCountsAndItsTombstonesOutliveARestart() {
    AgentReplica before = start("a");
    UUID id = subscribe(before, new InboxLimits(InboxEvictionPolicy.LATEST_ONLY, 2, null));
    before.publish(Collections.nCopies(15, match(id, UPDATE, "m1")));
    before.publish(List.of(match(id, ENTER, "m2"), match(id, EXIT, "m3")));
    millis += 10_000;
    before.tick();
    InboxReadResult held = before.inbox(id, 0, 1);

    AgentReplica after = start("a");

    assertThat(after.inbox(id, 0, 1)).isEqualTo(held);
    assertThat(List.of(held.backlog(), held.removed(), held.more()))
        .isEqualTo(List.of(2, 15L, true));
    assertThat(after.inbox(id, held.position(), 9).items())
        .map(NotificationEntry::kind)
        .containsExactly(ENTER);
    assertThat(
            stores
                .get("a")
                .<Long>get(sql -> sql.number("SELECT count(*) FROM mesh_entries WHERE done")))
        .isEqualTo(5);
  }

  @Test
  void twoFilesMergeAndALateNotificationTakesItsPlace() {
    AgentReplica one = start("a");
    AgentReplica other = start("b");
    UUID id = subscribe(one, InboxLimits.DEFAULT);
    merge(one, other);
    one.publish(List.of(match(id, ENTER, "m1"), match(id, EXIT, "m1"), match(id, ENTER, "m2")));
    List<NotificationEntry> found = one.inbox(id, 0, 9).items();
    other.answer(new MissingEntries(List.of(found.get(2)), List.of()));
    other.acknowledge(id, List.of(found.get(0).id()), "Foreman", "key");

    merge(one, other);
    merge(one, other);
    other.publish(List.of(match(id, EXIT, "m2")));
    merge(one, other);

    assertThat(inbox(other, id)).containsExactly("exit m1", "enter m2", "exit m2");
    assertThat(inbox(one, id)).isEqualTo(inbox(other, id));
    assertThat(one.summary().sameAs(other.summary())).isTrue();
  }

  @Test
  void aNotificationIsUndoneWithTheTransactionOfItsReading() {
    AgentReplica replica = start("a");
    UUID id = subscribe(replica, InboxLimits.DEFAULT);
    MeshMessage.BranchHashes before = replica.summary();

    assertThatThrownBy(
            () ->
                stores
                    .get("a")
                    .run(
                        sql -> {
                          replica.publish(List.of(match(id, ENTER, "m1")));
                          throw new BadInputException("The outbox is full.");
                        }))
        .isInstanceOf(BadInputException.class);

    assertThat(inbox(replica, id)).isEmpty();
    assertThat(replica.summary().sameAs(before)).isTrue();
  }

  private AgentReplica start(String name) {
    Optional.ofNullable(stores.get(name)).ifPresent(AgentDatabase::close);
    stores.put(name, new AgentDatabase(folder.resolve(name)));
    WallAndMonotonicClocks clocks = new WallAndMonotonicClocks(() -> Instant.EPOCH, () -> millis);
    return new AgentReplica(
        name, SETTINGS, new SqliteReplicaStore(stores.get(name)), clocks, new SecureRandom());
  }

  private static void merge(AgentReplica one, AgentReplica other) {
    Optional<MergeStep> step = Optional.of(one.summary());
    while (step.isPresent()) {
      step = step.flatMap(other::answer).flatMap(one::answer);
    }
  }
}
