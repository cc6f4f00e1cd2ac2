package dev.tendril.history.readings;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.history.segments.Segment;
import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.ChangeSet;
import dev.tendril.model.events.LifelogChange.AddedBatch;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever has been compacted, merged, revised or deleted, each reading comes back once, exactly.
 */
class ReadingHistoryPropertyTest {
  private record Revision(Instant when, LoggedReading before) {}

  private record Question(ReadingFilter filter, Stream<LoggedReading> answer) {
    Question and(UnaryOperator<ReadingFilter> step, Predicate<LoggedReading> keeps) {
      return new Question(step.apply(filter), answer.filter(keeps));
    }
  }

  private final List<LoggedReading> stored = new ArrayList<>();
  private final Map<Long, List<Revision>> revisions = new HashMap<>();
  private Instant now = OddReadings.NOON;
  private Random random;
  private OddReadings odd;
  private HistoryFixture lifelog;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void agreesWithAListInMemory(long seed) throws IOException {
    random = new Random(seed);
    odd = new OddReadings(random);
    try (HistoryFixture fixture = new HistoryFixture()) {
      lifelog = fixture;
      for (int step = 0; step < 50; step++) {
        now = now.plusSeconds(1);
        change();
        check();
      }
      lifelog.compact();
      HistoryFixture.TYPES.forEach(type -> merge(type, 1));
      lifelog.db.sql("DELETE FROM revised_readings").update();
      lifelog.db.sql("DELETE FROM deletions").update();
      assertThat(lifelog.list(ReadingFilter.ofTypes(HistoryFixture.TYPES)))
          .as("the files alone hold the first version of all that was not deleted")
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              stored.stream().map(reading -> asOf(reading, reading.received())).toList());
    }
  }

  private void change() {
    switch (stored.isEmpty() ? 0 : random.nextInt(14)) {
      case 0, 1, 2, 3, 4, 5 -> stored.addAll(lifelog.log(batch(), batch()));
      case 6, 7, 8 -> lifelog.compact();
      case 9 -> merge(odd.any(HistoryFixture.TYPES), 0.7);
      case 10, 11 -> IntStream.range(0, 8).forEach(i -> revise());
      case 12 -> {
        SubjectId subject = odd.any(stored).subject();
        lifelog.purge(subject);
        stored.removeIf(reading -> reading.subject().equals(subject));
      }
      default -> expire(odd.any(stored));
    }
  }

  private AddedBatch batch() {
    List<Reading> readings = Stream.generate(odd::reading).limit(random.nextInt(1, 30)).toList();
    return HistoryFixture.batch(
        odd.any(HistoryFixture.TYPES), odd.any(HistoryFixture.SOURCES), now, readings);
  }

  private void merge(String type, double share) {
    List<Segment> chosen =
        lifelog.manifest.all().stream()
            .filter(segment -> segment.type().equals(type) && random.nextDouble() < share)
            .toList();
    if (!chosen.isEmpty()) {
      lifelog.merge(chosen);
    }
  }

  private void revise() {
    int index = random.nextInt(stored.size());
    LoggedReading before = stored.get(index);
    LoggedReading after = before.with(odd.values(), random.nextInt(3) == 0);
    lifelog.revise(before, after, now);
    stored.set(index, after);
    revisions
        .computeIfAbsent(before.arrival(), key -> new ArrayList<>())
        .add(new Revision(now, before));
  }

  private void expire(LoggedReading last) {
    lifelog.expireThrough(last);
    stored.removeIf(
        reading ->
            reading.subject().type().equals(last.subject().type())
                && reading.source().equals(last.source())
                && ReadingOrder.TIME.compare(reading, last) <= 0);
  }

  private LoggedReading asOf(LoggedReading reading, Instant time) {
    return revisions.getOrDefault(reading.arrival(), List.of()).stream()
        .filter(revision -> revision.when().isAfter(time) && !reading.received().isAfter(time))
        .map(Revision::before)
        .findFirst()
        .orElse(reading);
  }

  private void check() {
    ReadingFilter everything = ReadingFilter.ofTypes(HistoryFixture.TYPES).erasedToo();
    assertThat(lifelog.list(everything).stream().sorted(ReadingOrder.TIME).toList())
        .isEqualTo(stored.stream().sorted(ReadingOrder.TIME).toList());

    Question question = question();
    List<LoggedReading> matching = question.answer().toList();
    assertThat(lifelog.count(question.filter())).isEqualTo(matching.size());

    List<String> items = some(OddReadings.ITEMS);
    assertThat(HashMultiset.create(lifelog.select(question.filter(), items)))
        .isEqualTo(
            HashMultiset.create(
                matching.stream()
                    .map(reading -> SqlRelationRows.expected(reading, items))
                    .toList()));

    ReadingOrder order =
        List.of(ReadingOrder.values()).get(random.nextInt(1, ReadingOrder.values().length));
    List<LoggedReading> sorted =
        matching.stream().sorted(order).map(reading -> only(items, reading)).toList();
    checkPage(question.filter().order(order).items(items), sorted);
  }

  private void checkPage(ReadingFilter filter, List<LoggedReading> sorted) {
    int skipped = filter.order().isByTime() ? random.nextInt(sorted.size() + 1) : 0;
    int limit = odd.any(List.of(1, 5, 20, Integer.MAX_VALUE));
    ReadingFilter rest =
        skipped == 0
            ? filter
            : filter.after(sorted.get(skipped - 1).time(), sorted.get(skipped - 1).arrival());
    assertThat(lifelog.list(rest.limit(limit)))
        .isEqualTo(sorted.stream().skip(skipped).limit(limit).toList());
  }

  private Question question() {
    List<String> types =
        odd.any(List.of(HistoryFixture.TYPES, HistoryFixture.TYPES, List.of("Van")));
    Question question = new Question(ReadingFilter.ofTypes(types), stored.stream());
    if (random.nextInt(3) == 0) {
      Instant then = now.minusSeconds(random.nextInt(15));
      question =
          new Question(
              question.filter().revisedAsOf(then), stored.stream().map(r -> asOf(r, then)));
      if (random.nextBoolean()) {
        question = question.and(f -> f.asOf(then), r -> !r.received().isAfter(then));
      }
    }
    question = question.and(f -> f, r -> types.contains(r.subject().type()));
    question =
        random.nextInt(3) == 0
            ? question.and(ReadingFilter::erasedToo, r -> true)
            : question.and(f -> f, r -> !r.erased());
    for (int condition :
        some(List.of(0, 1, 2, 3, 4, 5, 6)).stream().limit(random.nextInt(3)).toList()) {
      question = narrowed(question, condition);
    }
    return question;
  }

  private Question narrowed(Question question, int condition) {
    Instant time = odd.time();
    List<String> ids = some(OddReadings.IDS);
    IntStream.range(0, random.nextInt(2) * 100).forEach(i -> ids.add("absent-" + i));
    List<String> items = some(OddReadings.ITEMS);
    long[] times =
        Stream.generate(odd::time).limit(random.nextInt(90)).mapToLong(EpochMicros::of).toArray();
    long arrival = ChangeSet.arrival(random.nextInt(20), random.nextInt(30));
    return switch (condition) {
      case 0 -> question.and(f -> f.ids(ids), r -> ids.contains(r.subject().id()));
      case 1 -> question.and(f -> f.from(time), r -> !r.time().isBefore(time));
      case 2 -> question.and(f -> f.to(time), r -> r.time().isBefore(time));
      case 3 -> question.and(f -> f.source("files"), r -> r.source().equals("files"));
      case 4 -> question.and(f -> f.arrivedBefore(arrival), r -> r.arrival() < arrival);
      case 5 ->
          question.and(
              f -> f.atTimes(times),
              r -> Arrays.stream(times).anyMatch(t -> t == EpochMicros.of(r.time())));
      default ->
          question.and(f -> f.havingAny(items), r -> !only(items, r).values().map().isEmpty());
    };
  }

  private <T> List<T> some(List<T> all) {
    List<T> shuffled = new ArrayList<>(all);
    Collections.shuffle(shuffled, random);
    return new ArrayList<>(shuffled.subList(0, random.nextInt(all.size() + 1)));
  }

  private static LoggedReading only(List<String> items, LoggedReading reading) {
    Map<String, Object> values = new HashMap<>(reading.values().map());
    values.keySet().retainAll(items);
    return reading.with(new ItemValues(values), reading.erased());
  }
}
