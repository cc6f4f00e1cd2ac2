package dev.tendril.history.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.platform.OutageException;
import dev.tendril.testkit.LifelogSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class SegmentCacheTest {
  private static final DataSource DATABASE = LifelogSchema.freshDatabase().dataSource();
  private static final int LIMIT = 2_500;

  private final SegmentStore store = new SegmentStore(DATABASE);
  @TempDir Path root;
  private SegmentCache cache;

  @BeforeEach
  void open() throws IOException {
    cache = new SegmentCache(store, new SegmentCacheIndex(root, LIMIT));
  }

  @Test
  void aFileOfSeveralChunksComesBackAfterTheCacheIsDeleted() throws IOException {
    SegmentFile file = store(2_500_000);
    FileSystemUtils.deleteRecursively(root);

    try (PinnedSegments pinned = cache.pin(List.of(file))) {
      assertThat(Files.readAllBytes(pinned.paths().get(0))).isEqualTo(content(2_500_000));
    }
  }

  @Test
  void pastItsLimitItDropsTheLeastRecentlyUsedFileButNoPinnedOne() throws IOException {
    SegmentFile first = store(1_000);
    SegmentFile second = store(1_000);
    cache.pin(List.of(first)).close();
    SegmentFile third = store(1_000);
    assertThat(cached()).containsExactlyInAnyOrder(name(first), name(third));

    try (PinnedSegments pinned = cache.pin(List.of(first, second, third))) {
      assertThat(pinned.paths()).hasSize(3).allMatch(Files::exists);
    }

    assertThat(cached()).hasSize(2);
  }

  @Test
  void aDeletedFileLeavesTheCacheEvenIfPinnedAndIsNotCalledDamaged() throws IOException {
    SegmentFile file = store(1_000);
    try (PinnedSegments pinned = cache.pin(List.of(file))) {
      store.delete(file.id());
      cache.evictRetired();
      assertThat(pinned.paths().get(0)).exists();

      cache.evictDeleted();
      assertThat(cached()).isEmpty();
    }

    assertThatThrownBy(() -> cache.pin(List.of(file))).isInstanceOf(OutageException.class);
    assertThat(cached()).isEmpty();
  }

  @Test
  void whatAnEndedProcessLeftIsDeleted() throws IOException {
    Path left = Files.createDirectory(root.resolve("7"));
    Files.writeString(left.resolve("old.parquet"), "of a purged subject");
    SegmentFile own = store(1_000);

    cache.evictDeleted();

    assertThat(left).doesNotExist();
    assertThat(cached()).containsExactly(name(own));
  }

  private SegmentFile store(int bytes) throws IOException {
    return cache.store(Files.write(cache.scratch(), content(bytes)));
  }

  private static byte[] content(int bytes) {
    byte[] content = new byte[bytes];
    new Random(bytes).nextBytes(content);
    return content;
  }

  private String[] cached() {
    return cache.folder().toFile().list();
  }

  private static String name(SegmentFile file) {
    return SegmentFile.name(file.id());
  }
}
