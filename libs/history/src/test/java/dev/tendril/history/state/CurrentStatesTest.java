package dev.tendril.history.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.log.LifelogHead;
import dev.tendril.history.state.QueriedStates.FiledType;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.history.storage.SegmentStore;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectRelayState;
import dev.tendril.model.SubjectState;
import dev.tendril.model.columns.ReadingColumns;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.testkit.LifelogSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Reads a lifelog as a killed writer leaves it: with changes that are logged but not saved. */
class CurrentStatesTest {
  private static final Instant SAVED = Instant.parse("2026-05-01T08:00:00Z");
  private static final SingleConnectionDataSource DATABASE =
      new SingleConnectionDataSource(LifelogSchema.freshDatabase().url(), true);

  private final JdbcClient db = JdbcClient.create(DATABASE);
  private final ChangeLogReader log = new ChangeLogReader(db, new ChangeSetCache());
  private final CurrentStates states = new CurrentStates(db, log);

  private SegmentCache disk;

  @BeforeEach
  void saveTwoVans() throws IOException {
    disk = new SegmentCache(new SegmentStore(DATABASE), Path.of("target/cache"), 1L << 30);
    db.sql(
            """
            SET search_path = lifelog;
            DELETE FROM changes; DELETE FROM subjects; DELETE FROM types;
            UPDATE head SET number = 0, saved = 0, purges = 0;
            INSERT INTO types (name) VALUES ('Van'), ('Crane');
            INSERT INTO subjects (type, id, time, received, items, older, custody) VALUES
              ('Van', 'a', '2026-05-01 08:00Z', '2026-05-01 08:00Z', '{"speed": 1, "fuel": 9}', '{}', NULL),
              ('Van', 'b', '2026-05-01 08:00Z', '2026-05-01 08:00Z', '{"speed": 2}', '{}',
                '{"evaluated": [], "site": "yard", "held": []}')
            """)
        .update();
  }

  @AfterAll
  static void disconnect() {
    DATABASE.close();
  }

  @Test
  void namedSubjectsWithLargeStatesAreReadOneAtATime() {
    db.sql("UPDATE subjects SET footprint = 5e6").update();
    var ids = Stream.of("van/b", "Van/none", "Van/b", "Van/a").map(SubjectId::parse).toList();
    var found = states.findEach(ids).iterator();

    assertThat(found.next().id().id()).isEqualTo("b");
    db.sql("UPDATE subjects SET latest = 7").update();
    assertThat(found.next())
        .returns("a", each -> each.id().id())
        .returns(7L, StoredSubject::latest);
    assertThat(found).isExhausted();
  }

  @Test
  void aSubjectHasItsSavedValuesAndThoseLoggedSince() {
    add("Van", "a", 10, null);
    add("Crane", "a", 99, null);

    var state = states.of(new SubjectId("VAN", "a")).orElseThrow();

    assertThat(state.subject().type()).isEqualTo("Van");
    assertThat(state.values().map()).isEqualTo(Map.of("speed", 10L, "fuel", 9L));
    assertThat(state.timeOf("fuel")).isEqualTo(SAVED);
    assertThat(states.of(new SubjectId("Van", "nobody"))).isEmpty();
  }

  @Test
  void aSubjectThatWasNeverSavedIsListedInItsPlace() {
    add("Van", "ab", 10, null);

    assertThat(speeds(states.subjects(List.of("Van")))).containsExactly("a 1", "ab 10", "b 2");
    assertThat(speeds(states.page("Van", "a", 1).subjects())).containsExactly("ab 10");
  }

  @Test
  void aPageEndsAtItsSizeLimitAndTheNextGoesOn() {
    db.sql(
            """
            INSERT INTO subjects (type, id, time, received, items, older)
            SELECT 'Crane', 'c' || n, now(), now(), json_build_object('speed', n, 'log', repeat('x', 1500000)), '{}'
            FROM generate_series(1, 5) n
            """)
        .update();

    CurrentStates.SubjectPage page = states.page("Crane", "", 100);

    assertThat(speeds(page.subjects())).containsExactly("c1 1", "c2 2", "c3 3");
    assertThat(page.full()).isTrue();
    assertThat(speeds(states.subjects(List.of("Crane")))).hasSize(5).doesNotHaveDuplicates();
  }

  @Test
  void searchesSeeUnsavedChanges() {
    assertThat(speeds(states.relayedBy("yard", "Van"))).containsExactly("b 2");
    assertThat(states.newerThan(SAVED, "Van")).isEmpty();

    add("Van", "a", 10, "yard");
    add("Van", "b", 20, null);

    assertThat(speeds(states.relayedBy("yard", "Van"))).containsExactly("a 10");
    assertThat(speeds(states.newerThan(SAVED.plusSeconds(15), "Van"))).containsExactly("b 20");
  }

  @Test
  void aMissingLogRowFailsTheReadInsteadOfGivingOldState() {
    add("Van", "a", 10, null);
    db.sql("DELETE FROM changes").update();

    assertThatThrownBy(() -> states.of(new SubjectId("Van", "a")))
        .isInstanceOf(ChangeLogReader.PrunedException.class);
  }

  @Test
  void theCacheFetchesOnlyTheRowsSavedSinceItsLastUse() {
    TypeStateCache cache = new TypeStateCache(disk);
    assertThat(cached(cache)).containsExactlyInAnyOrder("a 1", "b 2");

    add("Van", "a", 10, null);
    db.sql(
            """
            UPDATE subjects SET items = '{"speed": 10}', saved_at = 1 WHERE id = 'a';
            UPDATE subjects SET items = '{"speed": -1}' WHERE id = 'b';
            UPDATE head SET saved = 1; DELETE FROM changes
            """)
        .update();
    add("Van", "c", 30, null);

    assertThat(cached(cache)).containsExactlyInAnyOrder("a 10", "b 2", "c 30");
  }

  @Test
  void unsavedSubjectsOfAnotherTypeStayOut() {
    TypeStateCache cache = new TypeStateCache(disk);
    assertThat(cached(cache)).hasSize(2);

    add("Crane", "tall", 99, "yard");
    // The log's cache now holds the change, and gives it to readers of any type.
    assertThat(log.after(0)).hasSize(1);

    assertThat(cached(cache)).containsExactlyInAnyOrder("a 1", "b 2");
    assertThat(speeds(states.relayedBy("yard", "Van"))).containsExactly("b 2");
    assertThat(states.newerThan(SAVED, "Van")).isEmpty();
  }

  @Test
  void theCacheForgetsADeletedSubject() {
    TypeStateCache cache = new TypeStateCache(disk);
    assertThat(cached(cache)).hasSize(2);

    db.sql("DELETE FROM subjects WHERE id = 'a'; UPDATE head SET number = 1, saved = 1, purges = 1")
        .update();

    assertThat(cached(cache)).containsExactly("b 2");
  }

  @Test
  void aLargeTypeIsFiledAndOnlyItsChangedSubjectsStayInMemory() {
    TypeStateCache cache = new TypeStateCache(disk, 1_000);
    FiledType first = read(cache).filed().get(0);
    assertThat(first.changedIds()).isEmpty();
    LifelogHead before = log.head();

    add("Van", "a", 40, null);
    QueriedStates changed = read(cache);
    assertThat(changed.filed()).containsExactly(new FiledType("Van", first.files(), Set.of("a")));
    assertThat(changed.rows())
        .singleElement()
        .satisfies(
            state -> assertThat(state.values().map()).isEqualTo(Map.of("speed", 40L, "fuel", 9L)));
    assertThat(read(cache, before, Set.of()).rows()).isEmpty();

    add("Van", "c", 50, null);
    FiledType rewritten = read(cache).filed().get(0);
    assertThat(rewritten.files().head().number()).isEqualTo(2);
    assertThat(rewritten.changedIds()).isEmpty();
    assertThat(read(cache, log.head(), Set.of("fuel")).filed().get(0).files().staticItems())
        .containsExactly("fuel");
  }

  @Test
  void stateFilesOutlastCleaningButNotAPurge() {
    TypeStateCache cache = new TypeStateCache(disk, 1_000);
    StateFiles files = read(cache).filed().get(0).files();
    Path path = disk.folder().resolve(SegmentFile.name(files.files().get(0).id()));
    LifelogHead before = log.head();
    disk.evictRetired();
    assertThat(path).exists();

    db.sql("UPDATE head SET number = 1, saved = 1, purges = 1").update();
    disk.evictDeleted();

    assertThat(path).doesNotExist();
    assertThat(cache.states("Van", Set.of(), reader(before))).isEmpty();
    assertThat(read(cache).filed().get(0).files().head().purges()).isEqualTo(1);
  }

  private TypeStateCache.Reader reader(LifelogHead head) {
    return new TypeStateCache.Reader(head, states, log, QueryDeadline.NONE);
  }

  private QueriedStates read(TypeStateCache cache) {
    return read(cache, log.head(), Set.of());
  }

  private QueriedStates read(TypeStateCache cache, LifelogHead head, Set<String> staticItems) {
    return cache.states("Van", staticItems, reader(head)).orElseThrow();
  }

  private List<String> cached(TypeStateCache cache) {
    return speedsOf(read(cache).rows());
  }

  private static List<String> speeds(Iterable<StoredSubject> subjects) {
    return speedsOf(CurrentStates.statesOf(subjects));
  }

  private static List<String> speedsOf(Iterable<SubjectState> states) {
    List<String> speeds = new ArrayList<>();
    states.forEach(state -> speeds.add(state.subject().id() + " " + state.values().get("speed")));
    return speeds;
  }

  /** Logs a reading that is dated as many seconds after the saved rows as its speed. */
  private void add(String type, String id, long speed, String site) {
    Instant time = SAVED.plusSeconds(speed);
    Reading reading = new Reading(id, time, speed, new ItemValues(Map.of("speed", speed)));
    LifelogChange batch =
        new LifelogChange.AddedBatch(
            type,
            "source",
            ReadingColumns.of(List.of(reading)),
            List.of(new LifelogChange.AddedBatch.Run(1, time, 0)),
            site == null ? Map.of() : Map.of(0, new SubjectRelayState(List.of(), site, List.of())));
    ChangeSet set = new ChangeSet(log.head().number() + 1, time, List.of(batch));
    db.sql(
            """
            INSERT INTO subjects (type, id) VALUES (?, ?) ON CONFLICT DO NOTHING;
            INSERT INTO changes (number, committed, types, body) VALUES (?, now(), ARRAY[?], ?);
            UPDATE head SET number = number + 1
            """)
        .params(type, id, set.number(), type, SmileMessageCodec.SMILE.writeValueAsBytes(set))
        .update();
  }
}
