package dev.tendril.lifelog.intake;

import static dev.tendril.servicetest.TestReadings.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.lifelog.RunningLifelog;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ReceptionReport.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** A segment holds the readings of seconds 10 to 20, and is damaged for a time. */
class DeferredReadingsTest {
  private final RunningLifelog lifelog = RunningLifelog.SHARED;

  @Test
  void onlyReadingsThatCouldBeInTheSegmentWaitAndTheirUploadIsReportedWhole() throws Exception {
    Segment segment = compacted("barge");
    lifelog.store("barge", at("a", 30));
    Batch mixed =
        lifelog.upload(
            "barge",
            List.of(at("a", 10), at("a", 15), at("a", 25), at("a", 30), at("a", 40), at("b", 15)));

    whileDamaged(
        segment,
        () -> {
          lifelog.send(mixed);
          lifelog.send(mixed);
          assertThat(lifelog.store("barge", List.of(at("a", 25), at("a", 40), at("a", 50))))
              .returns(1, Outcome::stored)
              .returns(2, Outcome::duplicates);
          assertThat(lifelog.outcomes(mixed)).isEmpty();
          lifelog
              .service
              .bean(DeferredReadingRepository.class)
              .scrub(
                  batch -> batch.without(new SubjectId("barge", "b"), (reading, received) -> true));
        });

    assertThat(eventually().until(() -> lifelog.outcomes(mixed), all -> !all.isEmpty()))
        .extracting(Outcome::stored, Outcome::duplicates, Outcome::dropped)
        .containsExactly(tuple(3, 2, 1));
    assertThat(secondsOf("barge", "a"))
        .containsExactlyInAnyOrder(10L, 15L, 20L, 25L, 30L, 40L, 50L);
    assertThat(secondsOf("barge", "b")).containsExactlyInAnyOrder(10L, 20L);
  }

  @Test
  void theLastPieceOfASplitPartIsNotReportedBeforeAnEarlierOneThatWaits() throws Exception {
    Segment segment = compacted("tug");
    Batch last = lifelog.upload("tug", List.of(at("a", 30)));
    Batch.Part whole = last.parts().get(0);
    var piece =
        new Batch.Part(
            whole.reception(), -1, whole.received(), 0, List.of(at("a", 15)), 0, List.of(), null);

    whileDamaged(
        segment,
        () -> {
          lifelog.send(new Batch(last.shard(), last.type(), List.of(piece), null));
          lifelog.store("tug", at("a", 25));
          lifelog.send(last);
          assertThat(lifelog.store("tug", at("a", 30)).duplicates()).isOne();
          assertThat(lifelog.outcomes(last)).isEmpty();
        });

    assertThat(eventually().until(() -> lifelog.outcomes(last), all -> all.size() == 2))
        .extracting(Outcome::part, Outcome::stored)
        .containsExactly(tuple(-1, 1), tuple(0, 1));
  }

  @Test
  void aPartThatKeepsFailingGoesBehindLaterOnes() {
    var deferred = lifelog.service.bean(DeferredReadingRepository.class);
    lifelog.declare("raft", "raft", Map.of());
    Batch batch = lifelog.upload("raft", List.of(at("a", 10)));
    JdbcClient db = lifelog.service.bean(JdbcClient.class);

    // The retrier sees nothing of a transaction that is rolled back.
    lifelog
        .service
        .bean(TransactionTemplate.class)
        .executeWithoutResult(
            status -> {
              status.setRollbackOnly();
              deferred.add(batch, 0, 0);
              deferred.add(batch, 0, 0);
              db.sql("UPDATE deferred_parts SET retry = now() - interval '1h'").update();
              List<Long> arrived = deferred.due();

              deferred.postpone(arrived.get(0));

              assertThat(deferred.due()).startsWith(arrived.get(1));
            });
  }

  private static Reading at(String subject, long second) {
    return reading(subject, Instant.ofEpochSecond(second), Map.of("n", 1));
  }

  private Segment compacted(String type) {
    lifelog.declare(type, type, Map.of());
    lifelog.store(type, List.of(at("a", 10), at("a", 20), at("b", 10), at("b", 20)));
    lifelog.service.admin().post("/v1/compactions", null).ok();
    return lifelog.service.bean(SegmentManifest.class).all().stream()
        .filter(segment -> segment.type().equals(type))
        .findFirst()
        .orElseThrow();
  }

  private void whileDamaged(Segment segment, Runnable steps) throws IOException {
    String flipBit =
        "UPDATE segment_chunks SET bytes = set_bit(bytes, 99, 1 - get_bit(bytes, 99)) WHERE file = ?";
    JdbcClient db = lifelog.service.bean(JdbcClient.class);
    db.sql(flipBit).param(segment.id()).update();
    try {
      Files.deleteIfExists(
          lifelog
              .service
              .bean(SegmentCache.class)
              .folder()
              .resolve(SegmentFile.name(segment.id())));
      steps.run();
    } finally {
      db.sql(flipBit).param(segment.id()).update();
    }
  }

  private List<Long> secondsOf(String type, String id) {
    ReadingFilter filter = ReadingFilter.ofSubject(new SubjectId(type, id));
    return lifelog
        .service
        .bean(LifelogReader.class)
        .snapshot(snapshot -> snapshot.readings().list(filter))
        .stream()
        .map(reading -> reading.time().getEpochSecond())
        .toList();
  }
}
