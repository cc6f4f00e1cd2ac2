package dev.tendril.lifelog;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.lifelog.journal.LifelogTransaction;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import dev.tendril.servicetest.ServiceUnderTest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Current state is saved behind the change log, and no reader or writer can tell. */
class StateSavingTest {
  private static final Instant START = Instant.parse("2026-05-01T08:00:00Z");

  private final ServiceUnderTest service = RunningLifelog.SHARED.service;
  private final LifelogWriter writer = service.bean(LifelogWriter.class);
  private final LifelogReader reader = service.bean(LifelogReader.class);
  private final JdbcClient db = service.bean(JdbcClient.class);

  @Test
  void twoWritersAndEveryReaderAgreeAfterEachCommit() {
    LifelogWriter other =
        service.context().getAutowireCapableBeanFactory().createBean(LifelogWriter.class);
    Map<SubjectId, SubjectState> expected = new HashMap<>();
    Random random = new Random(17);
    for (int step = 0; step < 150; step++) {
      LifelogWriter writing = random.nextInt(3) == 0 ? other : writer;
      SubjectId id = new SubjectId("Dredger", "b" + random.nextInt(5));
      Instant time = START.plusSeconds(step - random.nextInt(20));
      ItemValues values = new ItemValues(Map.of("item" + random.nextInt(3), (long) step));
      int action = random.nextInt(20);
      if (action == 0) {
        assertThatThrownBy(() -> writing.write(tx -> addAndFail(tx, id, time, values)))
            .hasMessage("rolled back");
      } else if (action == 1 && expected.containsKey(id)) {
        SubjectState replaced = SubjectState.of(id, time, time, values);
        writing.write(tx -> replace(tx, replaced));
        expected.put(id, replaced);
      } else {
        writing.write(tx -> add(tx, id, time, values));
        expected.merge(
            id,
            SubjectState.of(id, time, time, values),
            (old, one) -> old.with(time, time, values));
      }

      assertThat(reader.states().of(id).orElse(null)).isEqualTo(expected.get(id));
      List<SubjectState> states = List.copyOf(expected.values());
      reader.snapshot(
          snapshot ->
              assertThat(
                      snapshot
                          .cachedStates(List.of("Dredger"), List.of(), QueryDeadline.NONE)
                          .rows())
                  .containsExactlyInAnyOrderElementsOf(states));
    }
    eventually()
        .untilAsserted(
            () ->
                assertThat(saved("Dredger"))
                    .containsExactlyInAnyOrderElementsOf(expected.values()));
  }

  @Test
  void plainWritesLeaveTheTableBehindTheLog() {
    SubjectId id = new SubjectId("Trawler", "t");
    int behind = 0;
    for (long step = 0; step < 20; step++) {
      ItemValues values = new ItemValues(Map.of("step", step));
      behind +=
          writer.write(
              tx -> {
                add(tx, id, tx.now(), values);
                return tx.head().saved() < tx.head().number() ? 1 : 0;
              });
    }

    assertThat(behind).isPositive();
  }

  @Test
  void aWriteTooLargeToReplaySavesStateItself() {
    SubjectId id = new SubjectId("Scow", "d");

    long number =
        writer.write(
            tx -> {
              for (int i = 0; i < 12; i++) {
                add(
                    tx,
                    id,
                    START.plusSeconds(i),
                    new ItemValues(Map.of("log", "x".repeat(900_000))));
              }
              return tx.number();
            });

    assertThat(reader.<Long>snapshot(snapshot -> snapshot.head().saved()))
        .isGreaterThanOrEqualTo(number);
  }

  @Test
  void savingChangesNoValue() {
    SubjectId id = new SubjectId("Pontoon", "b");
    ItemValues values = new ItemValues(Map.of("big", 1e15, "zero", -0.0, "five", 5.0, "six", 6L));

    writer.write(
        tx -> {
          tx.saveState();
          return add(tx, id, START, values);
        });

    assertThat(saved("Pontoon")).containsExactly(SubjectState.of(id, START, START, values));
  }

  private List<SubjectState> saved(String type) {
    return db.sql("SELECT * FROM subjects WHERE type = ?")
        .param(type)
        .query((row, index) -> StoredSubject.saved(row).state())
        .list();
  }

  private static long add(LifelogTransaction tx, SubjectId id, Instant time, ItemValues values) {
    tx.types().getOrCreate(id.type());
    ReadingColumns readings =
        ReadingColumns.of(List.of(new Reading(id.id(), time, tx.number(), values)));
    tx.log(
        new AddedBatch(
            id.type(), "boats", readings, List.of(new AddedBatch.Run(1, time, 0)), Map.of()));
    return tx.number();
  }

  private static long addAndFail(
      LifelogTransaction tx, SubjectId id, Instant time, ItemValues values) {
    add(tx, id, time, values);
    throw new IllegalStateException("rolled back");
  }

  private static long replace(LifelogTransaction tx, SubjectState state) {
    tx.subjects().setState(tx.subjects().find(state.subject()).orElseThrow(), state);
    tx.log(new LifelogChange.StateReplaced(state.subject(), state));
    return tx.number();
  }
}
