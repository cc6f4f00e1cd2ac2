package dev.tendril.lifelog.subjects;

import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.jdbc.core.RowMapper;

/**
 * One chunk of a query's rows, limited in bytes as well as rows: a reading can be a megabyte. It is
 * {@code full} if a limit was reached, so that more rows may follow.
 */
public record SizeLimitedPage<T>(List<T> rows, boolean full) {
  static final int BYTES = 4 << 20;

  /** Adds a limit on the total size of the {@code items} column. The query must limit its rows. */
  public static String sql(String query, String order) {
    return """
        SELECT * FROM (
          SELECT *, sum(octet_length(items)) OVER (ORDER BY %s ROWS UNBOUNDED PRECEDING) AS bytes
          FROM (%s) chosen
        ) sized WHERE bytes - octet_length(items) < %d ORDER BY %s
        """
        .formatted(order, query, BYTES, order);
  }

  /** Reads the result of {@link #sql}. */
  public static <T> ResultSetExtractor<SizeLimitedPage<T>> of(int limit, RowMapper<T> mapper) {
    return result -> {
      List<T> rows = new ArrayList<>();
      long bytes = 0;
      while (result.next()) {
        rows.add(mapper.mapRow(result, rows.size()));
        bytes = result.getLong("bytes");
      }
      return new SizeLimitedPage<>(rows, rows.size() == limit || bytes >= BYTES);
    };
  }

  public T last() {
    return rows.get(rows.size() - 1);
  }
}
