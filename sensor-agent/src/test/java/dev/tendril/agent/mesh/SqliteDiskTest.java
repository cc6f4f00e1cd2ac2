package dev.tendril.agent.mesh;

import static dev.tendril.agent.mesh.Samples.inbox;
import static dev.tendril.agent.mesh.Samples.match;
import static dev.tendril.agent.mesh.Samples.subscribe;
import static dev.tendril.model.events.Matches.Kind.ENTER;
import static dev.tendril.model.events.Matches.Kind.EXIT;
import static dev.tendril.model.events.Matches.Kind.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.agent.store.Store;
import dev.tendril.dens.Clocks;
import dev.tendril.dens.Inbox;
import dev.tendril.dens.Replica;
import dev.tendril.dens.Settings;
import dev.tendril.dens.merge.Duty;
import dev.tendril.dens.merge.Message;
import dev.tendril.dens.merge.Message.Difference;
import dev.tendril.dens.merge.Message.Step;
import dev.tendril.dens.state.Notification;
import dev.tendril.dens.storage.Policy;
import dev.tendril.dens.storage.Storage;
import dev.tendril.model.Invalid;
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

class SqliteDiskTest {
  private static final Settings SETTINGS = new Settings(Duty.MEDIATOR, 1, 5, Duration.ofMinutes(1));

  @TempDir Path folder;
  private final Map<String, Store> stores = new HashMap<>();
  private long millis;

  @AfterEach
  void close() {
    stores.values().forEach(Store::close);
  }

  @Test
  void anInboxItsCountsAndItsTombstonesOutliveARestart() {
    Replica before = start("a");
    UUID id = subscribe(before, new Storage(Policy.LATEST_ONLY, 2, null));
    before.publish(Collections.nCopies(15, match(id, UPDATE, "m1")));
    before.publish(List.of(match(id, ENTER, "m2"), match(id, EXIT, "m3")));
    millis += 10_000;
    before.tick();
    Inbox held = before.inbox(id, 0, 1);

    Replica after = start("a");

    assertThat(after.inbox(id, 0, 1)).isEqualTo(held);
    assertThat(List.of(held.backlog(), held.removed(), held.more()))
        .isEqualTo(List.of(2, 15L, true));
    assertThat(after.inbox(id, held.position(), 9).items())
        .map(Notification::kind)
        .containsExactly(ENTER);
    assertThat(
            stores
                .get("a")
                .<Long>get(sql -> sql.number("SELECT count(*) FROM mesh_entries WHERE done")))
        .isEqualTo(5);
  }

  @Test
  void twoFilesMergeAndALateNotificationTakesItsPlace() {
    Replica one = start("a");
    Replica other = start("b");
    UUID id = subscribe(one, Storage.DEFAULT);
    merge(one, other);
    one.publish(List.of(match(id, ENTER, "m1"), match(id, EXIT, "m1"), match(id, ENTER, "m2")));
    List<Notification> found = one.inbox(id, 0, 9).items();
    other.answer(new Difference(List.of(found.get(2)), List.of()));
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
    Replica replica = start("a");
    UUID id = subscribe(replica, Storage.DEFAULT);
    Message.Summary before = replica.summary();

    assertThatThrownBy(
            () ->
                stores
                    .get("a")
                    .run(
                        sql -> {
                          replica.publish(List.of(match(id, ENTER, "m1")));
                          throw new Invalid("The outbox is full.");
                        }))
        .isInstanceOf(Invalid.class);

    assertThat(inbox(replica, id)).isEmpty();
    assertThat(replica.summary().sameAs(before)).isTrue();
  }

  private Replica start(String name) {
    Optional.ofNullable(stores.get(name)).ifPresent(Store::close);
    stores.put(name, new Store(folder.resolve(name)));
    Clocks clocks = new Clocks(() -> Instant.EPOCH, () -> millis);
    return new Replica(
        name, SETTINGS, new SqliteDisk(stores.get(name)), clocks, new SecureRandom());
  }

  private static void merge(Replica one, Replica other) {
    Optional<Step> step = Optional.of(one.summary());
    while (step.isPresent()) {
      step = step.flatMap(other::answer).flatMap(one::answer);
    }
  }
}
