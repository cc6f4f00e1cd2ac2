package dev.tendril.history.storage;

import com.google.common.math.LongMath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps files in PostgreSQL, in chunks, so that no file is ever in memory whole. */
final class PostgresSegmentBytes {
  private static final int CHUNK_BYTES = 1 << 20;

  private final JdbcClient db;

  PostgresSegmentBytes(JdbcClient db) {
    this.db = db;
  }

  void upload(UUID id, Path source) throws IOException {
    try (InputStream in = Files.newInputStream(source)) {
      long chunks = LongMath.divide(Files.size(source), CHUNK_BYTES, RoundingMode.CEILING);
      for (int number = 0; number < chunks; number++) {
        db.sql("INSERT INTO lifelog.segment_chunks VALUES (?, ?, ?)")
            .params(id, number, in.readNBytes(CHUNK_BYTES))
            .update();
      }
    }
  }

  /** Writes the chunks up to the first that is missing, and returns whether there were any. */
  boolean download(UUID id, Path target) throws IOException {
    try (OutputStream out = Files.newOutputStream(target)) {
      for (int number = 0; ; number++) {
        List<byte[]> chunk =
            db.sql("SELECT bytes FROM lifelog.segment_chunks WHERE file = ? AND number = ?")
                .params(id, number)
                .query((row, index) -> row.getBytes(1))
                .list();
        if (chunk.isEmpty()) {
          return number > 0;
        }
        out.write(chunk.get(0));
      }
    }
  }
}
