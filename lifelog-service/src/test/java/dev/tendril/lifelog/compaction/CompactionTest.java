package dev.tendril.lifelog.compaction;

import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.model.Reading;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.servicetest.TestReadings;
import dev.tendril.testkit.LoopbackS3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.io.TempDir;

/** One lifelog keeps its segments in PostgreSQL, and is then switched to an object store. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class CompactionTest {
  private static final String FLIP_BIT =
      "UPDATE lifelog.segment_chunks SET bytes = set_bit(bytes, 99, 1 - get_bit(bytes, 99)) WHERE file = ?";

  private static CompactingLifelog lifelog;

  @BeforeAll
  static void start() throws IOException {
    lifelog = new CompactingLifelog();
  }

  @AfterAll
  static void stop() {
    lifelog.close();
  }

  @Nested
  @Order(1)
  class InPostgres {
    @Test
    void compactionMovesTheTailToOneSegmentAndEmptiesTheLog() {
      lifelog.declare("van");
      lifelog.store("van", "a", "b");
      lifelog.compact().ok();
      lifelog.store("van", "a");
      assertThat(storageOf("van")).containsExactly(3L, 1L, 1L, bytesOf("van"));

      lifelog.compact().ok();

      assertThat(storageOf("van")).containsExactly(3L, 0L, 1L, bytesOf("van"));
      assertThat(lifelog.read("van")).containsExactly("a", "a", "b");
      assertThat(lifelog.count("changes")).isZero();
    }

    @Test
    void anOldTailIsCompactedUnaskedButStaysInTheLogForAFollowerThatIsBehind() {
      lifelog.declare("bus");
      lifelog.peers.position = 0;
      lifelog.store("bus", "a");
      lifelog.db.sql("UPDATE lifelog.changes SET committed = committed - interval '1h'").update();

      eventually().until(() -> lifelog.segments("bus").size() == 1);
      lifelog.compact().ok();

      assertThat(lifelog.count("changes WHERE 'bus' = ANY (types)")).isOne();
      assertThat(lifelog.read("bus")).containsExactly("a");
      lifelog.peers.position = Long.MAX_VALUE;
    }

    @Test
    void aTailThatIsSmallInTheLogButLargeInMemoryIsCompactedAtOnce() {
      lifelog.declare("mill");
      lifelog.store("mill", "a");
      String ofMill = " WHERE 'mill' = ANY (types)";
      assertThat(lifelog.count("changes" + ofMill + " AND footprint > length(body)")).isOne();

      lifelog.db.sql("UPDATE lifelog.changes SET footprint = 100e6" + ofMill).update();

      eventually().atMost(Duration.ofSeconds(30)).until(() -> lifelog.segments("mill").size() == 1);
    }

    @Test
    void aPurgeWaitsOnlyForTheSegmentsThatMayHoldItsSubject() throws IOException {
      Segment damaged = oneSegment("guest", "adam", "zoe");
      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      Files.deleteIfExists(lifelog.cached(damaged));
      lifelog.store("guest", "late", "zoe");

      String waiting = lifelog.beginPurge("guest", "adam");
      lifelog.awaitReport(lifelog.beginPurge("guest", "late"));
      lifelog.awaitReport(lifelog.beginPurge("guest", "never-seen"));

      assertThat(lifelog.reported(waiting)).isFalse();
      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      lifelog.compact().ok();
      lifelog.awaitReport(waiting);
      assertThat(lifelog.read("guest")).containsExactly("zoe", "zoe");
    }

    @Test
    void aPurgeHidesFutureDatedReadingsOfADamagedSegmentAtOnceAndKeepsOnlyThoseSentAnew()
        throws IOException {
      Instant tomorrow = Instant.now().plusSeconds(86_400);
      List<Reading> ahead = List.of(TestReadings.reading("seer", tomorrow, Map.of("n", 1)));
      lifelog.declare("oracle");
      lifelog.store("oracle", ahead);
      lifelog.compact().ok();
      Segment damaged = lifelog.segments("oracle").get(0);
      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      Files.deleteIfExists(lifelog.cached(damaged));

      String purge = lifelog.beginPurge("oracle", "seer");
      eventually().until(() -> lifelog.count("tombstones WHERE closed IS NULL") == 0);
      String repeated = lifelog.send("oracle", ahead);
      String fresh =
          lifelog.send("oracle", List.of(TestReadings.reading("seer", tomorrow, Map.of("n", 2))));
      eventually().until(() -> lifelog.count("deferred_parts") == 2);
      assertThat(lifelog.read("oracle")).isEmpty();
      assertThat(lifelog.reported(purge)).isFalse();

      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      lifelog.compact().ok();
      lifelog.awaitReport(purge);
      lifelog.awaitReport(repeated);
      lifelog.awaitReport(fresh);
      assertThat(lifelog.read("oracle")).containsExactly("seer");
      lifelog.store("oracle", ahead);
      assertThat(lifelog.read("oracle")).containsExactly("seer");
    }

    @Test
    void aReaderInFlightCanStillFetchWhatAMergeReplaced() {
      Segment old = oneSegment("tram", "a");
      lifelog.store("tram", "b");

      List<String> read =
          lifelog
              .service
              .bean(LifelogReader.class)
              .snapshot(
                  snapshot -> {
                    lifelog.compact().ok();
                    lifelog.service.bean(SegmentCache.class).evictRetired();
                    assertThat(lifelog.cached(old)).doesNotExist();
                    return CompactingLifelog.read(snapshot, "tram");
                  });

      assertThat(read).containsExactly("a", "b");
      eventually()
          .untilAsserted(
              () -> {
                lifelog.compact().ok();
                assertThat(lifelog.count("segment_files")).isEqualTo(lifelog.count("segments"));
              });
    }

    @Test
    void aFileThatWasNeverCommittedIsDeletedAndCannotBeCommittedLater() throws IOException {
      Segment current = oneSegment("taxi", "a");
      SegmentCache cache = lifelog.service.bean(SegmentCache.class);
      SegmentFile left = cache.store(Files.writeString(cache.scratch(), "left by a crash"));
      lifelog.store("taxi", "b");

      eventually()
          .untilAsserted(
              () -> {
                lifelog.compact().ok();
                assertThat(lifelog.count("segment_chunks WHERE file = '" + left.id() + "'"))
                    .isZero();
              });

      // As an instance would that froze during a step, while another did the same work.
      var committer = lifelog.service.bean(ManifestCommitter.class);
      List<Segment> stale = List.of(current);
      assertThatThrownBy(() -> committer.replace(stale, List.of(), List.of()))
          .isInstanceOf(OutageException.class);
      assertThatThrownBy(() -> committer.replace(List.of(), stale, List.of()))
          .isInstanceOf(OutageException.class);
      assertThatThrownBy(() -> committer.addFromLog(0, 1, List.of(), List.of()))
          .isInstanceOf(OutageException.class);
      assertThat(lifelog.read("taxi")).containsExactly("a", "b");
      cache.evictDeleted();
    }

    @Test
    void aDamagedCachedSegmentIsFetchedAgain() throws IOException {
      Path cached = lifelog.cached(oneSegment("boat", "a", "b"));
      assertThat(lifelog.read("boat")).containsExactly("a", "b");
      byte[] intact = Files.readAllBytes(cached);

      Files.write(cached, new byte[intact.length]);

      assertThat(lifelog.read("boat")).containsExactly("a", "b");
      assertThat(cached).hasBinaryContent(intact);
    }

    @Test
    void aDamagedStoredSegmentFailsByNameAndOthersAreStillCompacted() throws IOException {
      Segment damaged = oneSegment("bike", "a");
      oneSegment("car", "a");
      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      Files.deleteIfExists(lifelog.cached(damaged));
      lifelog.store("bike", "b");
      lifelog.store("car", "b");

      assertFailsByName("bike", damaged, "checksum");
      assertThat(lifelog.compact().problem(500)).contains(damaged.id() + ".parquet");
      assertThat(lifelog.segments("bike")).hasSize(2);
      assertThat(lifelog.segments("car")).extracting(Segment::readings).containsExactly(2L);

      lifelog.db.sql(FLIP_BIT).param(damaged.id()).update();
      lifelog.compact().ok();
      assertThat(lifelog.read("bike")).containsExactly("a", "b");
    }

    @Test
    void afterAPurgeNoTableSegmentOrCachedFileHoldsTheSubject(@TempDir Path copies)
        throws Exception {
      String her = "erin-7f3a91";
      oneSegment("patient", "adam", her, "zoe");
      lifelog.store("patient", her, "zoe");
      assertThat(filesWith(her, copyOfStored(copies))).isNotEmpty();
      assertThat(tablesWith(her)).contains("changes");
      lifelog.peers.position = 0;
      lifelog.peers.evicted.clear();

      String reception = lifelog.beginPurge("patient", her);

      assertThat(lifelog.read("patient")).containsExactly("adam", "zoe", "zoe");
      eventually().until(() -> lifelog.count("deletions") == 0);
      assertThat(lifelog.reported(reception)).as("with a follower behind").isFalse();
      lifelog.peers.position = Long.MAX_VALUE;
      lifelog.awaitReport(reception);

      assertThat(tablesWith(her)).isEmpty();
      assertThat(filesWith(her, copyOfStored(copies))).isEmpty();
      assertThat(filesWith(her, lifelog.service.bean(SegmentCache.class).folder())).isEmpty();
      assertThat(lifelog.peers.evicted).containsExactlyInAnyOrder("view-1", "query-2", "query-3");
      assertThat(lifelog.read("patient")).containsExactly("adam", "zoe", "zoe");
    }

    private static Path copyOfStored(Path parent) throws IOException {
      Path folder = Files.createTempDirectory(parent, "stored");
      String files =
          "SELECT string_agg(bytes, '' ORDER BY number) FROM lifelog.segment_chunks GROUP BY file";
      for (byte[] file : lifelog.db.sql(files).query((row, index) -> row.getBytes(1)).list()) {
        Files.write(Files.createTempFile(folder, "", ".parquet"), file);
      }
      return folder;
    }
  }

  @Nested
  @Order(2)
  class InAnObjectStore {
    @TempDir static Path root;
    private static LoopbackS3Server s3;

    @BeforeAll
    static void switchStores() throws Exception {
      oneSegment("truck", "a", "b");
      s3 = new LoopbackS3Server(root);
      s3.start();
      Map<String, String> settings = new HashMap<>();
      s3.variables("hub/")
          .forEach(
              (name, value) ->
                  settings.put(
                      name.toLowerCase(Locale.ROOT).replaceAll("_(?!key)", ".").replace('_', '-'),
                      value));
      lifelog.restart(settings);
    }

    @AfterAll
    static void stopStore() {
      s3.close();
    }

    @Test
    void segmentsFromBeforeTheSwitchAreMoved() throws IOException {
      eventually()
          .untilAsserted(
              () -> {
                lifelog.compact().ok();
                assertThat(lifelog.count("segment_chunks")).isZero();
              });

      Segment moved = lifelog.segments("truck").get(0);
      assertThat(object(moved.id())).hasSize(moved.file().bytes());
      Files.deleteIfExists(lifelog.cached(moved));
      assertThat(lifelog.read("truck")).containsExactly("a", "b");
    }

    @Test
    void aReplacedObjectIsKeptForABackupThatNamesItAndThenDeleted() {
      Segment old = oneSegment("ferry", "a");
      lifelog.store("ferry", "b");
      lifelog.compact().ok();
      lifelog.compact().ok();
      assertThat(lifelog.segments("ferry")).hasSize(1).doesNotContain(old);
      assertThat(object(old.id())).exists();

      String age =
          "UPDATE lifelog.segment_files SET retired = retired - interval '7h' WHERE id = ?";
      lifelog.db.sql(age).param(old.id()).update();

      eventually()
          .until(() -> lifelog.compact().status() == 200 && !Files.exists(object(old.id())));
    }

    @Test
    void aDamagedOrMissingObjectFailsByName() throws IOException {
      Segment segment = oneSegment("crane", "a");
      Path object = object(segment.id());
      byte[] intact = Files.readAllBytes(object);
      Files.deleteIfExists(lifelog.cached(segment));

      Files.delete(object);
      assertFailsByName("crane", segment, "missing");
      Files.write(object, new byte[intact.length]);
      assertFailsByName("crane", segment, "checksum");

      Files.write(object, intact);
      assertThat(lifelog.read("crane")).containsExactly("a");
    }

    @Test
    void withTheStoreDownReadingsAreStoredAndTheTailIsCompactedLater() throws Exception {
      Segment segment = oneSegment("digger", "a");
      Files.deleteIfExists(lifelog.cached(segment));
      s3.close();

      lifelog.store("digger", "a", "b");
      assertThat(lifelog.compact().problem(503)).contains("object store is out of reach");
      assertThatThrownBy(() -> lifelog.read("digger")).matches(OutageException::isOutage);
      lifelog.store("digger", "b");
      assertThat(storageOf("digger")).startsWith(4L, 3L);

      s3.start();
      lifelog.db.sql("UPDATE lifelog.changes SET committed = committed - interval '1h'").update();
      eventually().until(() -> storageOf("digger").get(1) == 0);
      assertThat(lifelog.read("digger")).containsExactly("a", "a", "b", "b");
    }

    @Test
    void afterAPurgeNoObjectHoldsTheSubjectNotEvenOneThatTheDatabaseDoesNotKnow() throws Exception {
      String him = "frank-5c20e8";
      Segment first = oneSegment("worker", him, "zoe");
      // As after the database is restored from a backup that is older than the object.
      Files.copy(object(first.id()), object(UUID.randomUUID()));
      Path otherHubs = Files.createDirectories(s3.folder("hub/another"));
      Files.writeString(otherHubs.resolve(SegmentFile.name(UUID.randomUUID())), "not ours");
      lifelog.store("worker", him);
      lifelog.compact().ok();
      Path objects = object(first.id()).getParent();
      assertThat(filesWith(him, objects)).hasSize(4);

      lifelog.awaitReport(lifelog.beginPurge("worker", him));

      assertThat(filesWith(him, objects)).isEmpty();
      assertThat(filesWith(him, lifelog.service.bean(SegmentCache.class).folder())).isEmpty();
      assertThat(tablesWith(him)).isEmpty();
      assertThat(lifelog.read("worker")).containsExactly("zoe");
      assertThat(otherHubs).isNotEmptyDirectory();
    }

    private static Path object(UUID id) {
      String folder =
          lifelog.db.sql("SELECT name FROM lifelog.segment_folder").query(String.class).single();
      return s3.folder("hub").resolve(folder).resolve(SegmentFile.name(id));
    }
  }

  private static Segment oneSegment(String type, String... subjects) {
    lifelog.declare(type);
    lifelog.store(type, subjects);
    lifelog.compact().ok();
    assertThat(lifelog.segments(type)).hasSize(1);
    return lifelog.segments(type).get(0);
  }

  /** Its readings, those of them that are not compacted, its segments and their bytes. */
  private static List<Long> storageOf(String type) {
    return lifelog.service.admin().all("/v1/storage?limit=2").stream()
        .filter(item -> item.path("type").asString().equals(type))
        .flatMap(
            item -> Stream.of("readings", "uncompacted", "segments", "bytes").map(item::required))
        .map(field -> field.asLong())
        .toList();
  }

  private static long bytesOf(String type) {
    return lifelog.segments(type).stream().mapToLong(segment -> segment.file().bytes()).sum();
  }

  private static void assertFailsByName(String type, Segment segment, String fault) {
    assertThatThrownBy(() -> lifelog.read(type))
        .extracting(failure -> ProblemResponseMapper.describe(failure).getMessage())
        .asString()
        .contains(segment.id() + ".parquet", fault);
  }

  private static List<String> tablesWith(String text) {
    String hex = HexFormat.of().formatHex(text.getBytes(UTF_8));
    String holding = "%s t WHERE strpos(t::text, '%s') > 0 OR strpos(t::text, '%s') > 0";
    return lifelog
        .db
        .sql("SELECT tablename FROM pg_tables WHERE schemaname = 'lifelog'")
        .query((row, index) -> row.getString(1))
        .list()
        .stream()
        .filter(table -> lifelog.count(holding.formatted(table, text, hex)) > 0)
        .toList();
  }

  /** Decodes each file, since a search of its compressed bytes would prove nothing. */
  private static List<Path> filesWith(String text, Path folder) throws IOException, SQLException {
    List<Path> found = new ArrayList<>();
    try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
        var search =
            duckDb.prepareStatement("SELECT 1 FROM read_parquet(?) t WHERE contains(t::text, ?)");
        var files = Files.newDirectoryStream(folder, "*.parquet")) {
      for (Path file : files) {
        search.setString(1, file.toString());
        search.setString(2, text);
        if (search.executeQuery().next()) {
          found.add(file);
        }
      }
    }
    return found;
  }
}
