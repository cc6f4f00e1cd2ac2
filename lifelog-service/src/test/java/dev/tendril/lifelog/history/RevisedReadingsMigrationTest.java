package dev.tendril.lifelog.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class RevisedReadingsMigrationTest {
  @Test
  void theFirstReleasesEditedReadingsKeepTheirRevisions() throws Exception {
    try (Connection connection = TestServers.freshDatabase().connect();
        Statement sql = connection.createStatement()) {
      migrate(sql, "V1__lifelog");
      // Reading 1 is untouched, 2 corrected and 3 erased. Subject 9 is being purged.
      sql.execute(
          """
          INSERT INTO types (name) VALUES ('Van');
          INSERT INTO subjects (type, id) VALUES ('Van', 'v');
          INSERT INTO readings SELECT subject, now(), n, now(), n, 1, 0, n = 3, jsonb_build_object('n', n)
          FROM (VALUES (1, 1), (1, 2), (1, 3), (9, 4)) r (subject, n);
          INSERT INTO revisions (subject, time, identity, revised, was_erased, was_items)
          SELECT subject, time, identity, now(), false, '{"n": 3}' FROM readings WHERE identity > 1""");

      migrate(sql, "V2_2__erased_items", "V5__columnar_lifelog", "V6__revised_readings");
      sql.execute("DELETE FROM readings");

      String rows =
          """
          SELECT concat_ws(' ', arrival, erased, items, was_items)
          FROM revised_readings FULL JOIN revisions USING (subject, time, identity) ORDER BY 1""";
      JdbcClient db = JdbcClient.create(new SingleConnectionDataSource(connection, true));
      assertThat(db.sql(rows).query(String.class).list())
          .containsExactly("2 f {\"n\": 2} {\"n\": 3}", "3 t {\"n\": 3} {\"n\": 3}");
    }
  }

  private static void migrate(Statement sql, String... names) throws IOException, SQLException {
    for (String name : names) {
      sql.execute(new ClassPathResource("db/lifelog/" + name + ".sql").getContentAsString(UTF_8));
    }
  }
}
