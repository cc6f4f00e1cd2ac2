package dev.tendril.history.storage;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Identifies the bytes of a segment: a Parquet file of readings, which never changes.
 *
 * @param checksum the file's CRC-32C, which is quick enough to check again and again
 */
public record SegmentFile(UUID id, long bytes, int checksum) {
  static SegmentFile of(UUID id, Path path) throws IOException {
    int checksum = MoreFiles.asByteSource(path).hash(Hashing.crc32c()).asInt();
    return new SegmentFile(id, Files.size(path), checksum);
  }

  /** The file's name, in the cache and in an object store. */
  public static String name(UUID id) {
    return id + ".parquet";
  }

  /** Whether the local file has exactly this segment's bytes. */
  public boolean matches(Path path) throws IOException {
    return equals(of(id, path));
  }
}
