package dev.tendril.history.readings;

import static dev.tendril.history.readings.OddReadings.NOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.FluentIterable;
import dev.tendril.history.duckdb.QueryDeadline;
import dev.tendril.history.duckdb.QueryLimitException;
import dev.tendril.history.log.ChangeLogReader;
import dev.tendril.history.log.ChangeSetCache;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.ReadingSorter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.state.QueriedStates;
import dev.tendril.history.storage.DamagedSegmentException;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Wrapper;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

class ReadingHistoryTest {
  private static final ReadingFilter VANS = ReadingFilter.ofTypes(List.of("Van"));

  private final Random random = new Random(1);
  private final List<LoggedReading> stored = new ArrayList<>();
  private HistoryFixture lifelog;

  @BeforeEach
  void open() throws IOException {
    lifelog = new HistoryFixture();
  }

  @AfterEach
  void close() {
    lifelog.close();
  }

  @Test
  void keepsTwoThousandSparseItems() {
    OddReadings odd = new OddReadings(random);
    for (int segment = 0; segment < 2; segment++) {
      log(2_000, i -> Map.of("item " + i, odd.value("mixed"), "common", (long) i));
      lifelog.compact();
    }
    log(10, i -> Map.of("item " + i, 1.5));
    lifelog.merge(lifelog.manifest.all());

    assertThat(lifelog.manifest.all().get(0).layout().items()).hasSize(2_001);
    assertThat(lifelog.list(VANS.order(ReadingOrder.TIME))).isEqualTo(sorted(ReadingOrder.TIME));
    List<String> items = List.of("item 1", "item 1999", "item 999", "common");
    assertThat(new HashSet<>(lifelog.select(VANS, items)))
        .isEqualTo(
            stored.stream()
                .map(r -> SqlRelationRows.expected(r, items))
                .collect(Collectors.toSet()));
    ReadingFilter rare = VANS.havingAny(List.of("item 999", "item 998")).items(List.of());
    assertThat(lifelog.count(rare)).isEqualTo(4);
    assertThat(lifelog.list(rare.order(ReadingOrder.TIME).limit(3))).hasSize(3);
  }

  @Test
  void mergesAndSortsMoreMegabyteTextsThanDuckDbHasMemoryFor() {
    String megabyte = "x".repeat(1 << 20);
    Iterable<LoggedReading> readings =
        FluentIterable.from(IntStream.range(0, 80).boxed().toList())
            .transform(
                i ->
                    new LoggedReading(
                        new SubjectId("Van", "van-" + i % 7),
                        NOON.minusSeconds(i),
                        i,
                        NOON,
                        i,
                        "files",
                        0,
                        new ItemValues(Map.of("note", i + megabyte)),
                        false));
    Segment half = lifelog.writer.fromReadings("Van", readings).orElseThrow();
    lifelog.manifest.add(lifelog.writer.merge(List.of(half, half), List.of()).orElseThrow());

    List<Long> order = new ArrayList<>();
    lifelog.read(
        history -> {
          history.forEach(
              VANS.order(ReadingOrder.NEWEST_FIRST).limit(150),
              reading -> {
                assertThat(reading.values().get("note").equals(reading.arrival() + megabyte))
                    .isTrue();
                order.add(reading.arrival());
              });
          return order;
        });
    assertThat(order).isEqualTo(LongStream.range(0, 150).map(i -> i / 2).boxed().toList());
  }

  @Test
  void mergesManySegmentsOfSeveralRowGroupsInOrder() {
    for (int segment = 0; segment < 14; segment++) {
      log(segment == 0 ? 70_000 : 500, i -> Map.of("speed", i / 10.0));
      lifelog.compact();
    }
    lifelog.merge(lifelog.manifest.all());

    assertThat(lifelog.list(VANS).equals(sorted(ReadingOrder.SUBJECT_TIME))).isTrue();
    assertThat(lifelog.list(VANS.order(ReadingOrder.TIME)).equals(sorted(ReadingOrder.TIME)))
        .isTrue();
  }

  @Test
  void sortsMoreRunsThanItMergesAtOnce() {
    // These items count as 80 kB, so about 150 readings fill a run.
    Map<String, Object> items = new HashMap<>();
    IntStream.range(0, 1_000).forEach(i -> items.put("i" + i, true));
    ItemValues wide = new ItemValues(items);
    List<Long> arrivals = new ArrayList<>();
    try (ReadingSorter sorter =
        new ReadingSorter(lifelog.cache, ReadingOrder.TIME, Integer.MAX_VALUE)) {
      for (long i = 0; i < 5_500; i++) {
        SubjectId van = new SubjectId("Van", "a");
        sorter.add(new LoggedReading(van, NOON, 0, NOON, i * 7 % 5_500, "files", 0, wide, false));
      }
      sorter.sorted().forEachRemaining(reading -> arrivals.add(reading.arrival()));
    }
    assertThat(arrivals).isEqualTo(LongStream.range(0, 5_500).boxed().toList());
  }

  @Test
  void hidesTheFirstVersionsOfManyRevisedReadings() {
    log(300, i -> Map.of("speed", 1L));
    lifelog.compact();
    stored.subList(0, 100).forEach(r -> lifelog.revise(r, r.with(r.values(), true), NOON));

    assertThat(lifelog.list(VANS)).containsExactlyInAnyOrderElementsOf(stored.subList(100, 300));
    assertThat(lifelog.select(VANS, List.of("speed"))).hasSize(200);
  }

  @Test
  void aPageFetchesNoErasedReadingsOfTheSegmentsThatItSkips() {
    for (int day = 0; day < 2; day++) {
      Instant start = NOON.plus(Duration.ofDays(day));
      List<Reading> readings =
          IntStream.range(0, 60)
              .mapToObj(
                  i -> new Reading("a", start.plusSeconds(i), i, new ItemValues(Map.of("n", 1L))))
              .toList();
      stored.addAll(lifelog.log(HistoryFixture.batch("Van", "files", NOON, readings)));
      lifelog.compact();
    }
    stored.subList(60, 120).forEach(r -> lifelog.revise(r, r.with(r.values(), true), NOON));
    AtomicInteger rows = new AtomicInteger();
    JdbcClient db = JdbcClient.create((DataSource) countingRows(lifelog.database, rows));
    ChangeLogReader log = new ChangeLogReader(db, new ChangeSetCache());

    var page =
        new ReadingHistory(db, log, log.head(), lifelog.cache)
            .list(VANS.order(ReadingOrder.TIME).limit(5));

    assertThat(page).isEqualTo(stored.subList(0, 5));
    assertThat(rows).hasValueBetween(1, 10);
  }

  private static Object countingRows(Object jdbc, AtomicInteger rows) {
    ProxyFactory proxy = new ProxyFactory(jdbc);
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              Object result = call.proceed();
              if (call.getMethod().getName().equals("next") && Boolean.TRUE.equals(result)) {
                rows.incrementAndGet();
              }
              return result instanceof Wrapper ? countingRows(result, rows) : result;
            });
    return proxy.getProxy();
  }

  @Test
  void failsByNameOnADamagedSegmentUnlessAskedToSkipIt() throws IOException {
    log(10, i -> Map.of("speed", 1L));
    lifelog.compact();
    log(5, i -> Map.of("speed", 2L));
    Segment segment = lifelog.manifest.all().get(0);
    Path cached = lifelog.cache.folder().resolve(SegmentFile.name(segment.id()));
    Files.writeString(cached, "damaged");
    assertThat(lifelog.list(VANS)).as("a damaged copy is fetched again").hasSize(15);

    Files.writeString(cached, "damaged");
    lifelog.db.sql("UPDATE segment_chunks SET bytes = 'damaged'").update();
    assertThatThrownBy(() -> lifelog.list(VANS)).hasMessageContaining(segment.id().toString());
    assertThatThrownBy(() -> lifelog.select(VANS, List.of("speed")))
        .isInstanceOf(DamagedSegmentException.class);
    List<Object> seen = new ArrayList<>();
    lifelog.read(
        history -> {
          history.forEach(VANS, seen::add, seen::add);
          return seen;
        });
    assertThat(seen).hasSize(6).contains(segment).containsAll(stored.subList(10, 15));
  }

  @Test
  void givesCurrentStatesToSqlUnderEverySpellingOfAnItem() {
    List<SubjectState> states =
        List.of(
            SubjectState.of(
                new SubjectId("Van", "a"), NOON, NOON, new ItemValues(Map.of("speed", 1.25))),
            SubjectState.of(
                new SubjectId("Crane", "b"), NOON, NOON, new ItemValues(Map.of("Speed", 2L))));
    long sum =
        lifelog.read(
            history -> {
              try (LifelogSql sql = history.sql(QueryDeadline.NONE)) {
                SqlRelation state =
                    sql.state(
                        new QueriedStates(states),
                        new TypeCatalog(
                            List.of(type("Van", null), type("Crane", Duration.ofSeconds(1)))),
                        NOON.plusSeconds(2),
                        List.of(List.of("speed", "Speed")));
                assertThat(state.items())
                    .containsExactly(new SqlRelation.Item(Set.of(ValueKind.NUMBER), 2));
                assertThat(state.select(Set.of("k0"))).doesNotContain("n0", "j0", "k0_lat");
                return sql.session()
                    .queryLong(
                        "SELECT sum(if(stale, -k0, k0))::BIGINT FROM ("
                            + state.select(Set.of("k0"))
                            + ")");
              }
            });
    assertThat(sum).isEqualTo(125 - 200);
  }

  @Test
  void aSortStopsAtItsDeadlineBeforeItGivesAnyReading() {
    log(10, i -> Map.of("speed", 1L));
    List<LoggedReading> seen = new ArrayList<>();
    ReadingFilter sorted = VANS.order(ReadingOrder.SUBJECT_ARRIVAL);

    assertThatThrownBy(
            () ->
                lifelog.read(
                    history -> {
                      history.until(new QueryDeadline(Duration.ZERO)).forEach(sorted, seen::add);
                      return seen;
                    }))
        .isInstanceOf(QueryLimitException.class);
    assertThat(seen).isEmpty();
  }

  private static SubjectType type(String name, Duration fresh) {
    return new SubjectType(
        name, null, fresh, Map.of(), Map.of(), StalenessSettings.UNSET, Map.of());
  }

  private void log(int count, Function<Integer, Map<String, Object>> values) {
    List<Reading> readings = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Instant time = NOON.plusSeconds(random.nextInt(100_000));
      readings.add(
          new Reading("van-" + i % 50, time, random.nextLong(), new ItemValues(values.apply(i))));
    }
    stored.addAll(lifelog.log(HistoryFixture.batch("Van", "files", NOON, readings)));
  }

  private List<LoggedReading> sorted(ReadingOrder order) {
    return stored.stream().sorted(order).toList();
  }
}
