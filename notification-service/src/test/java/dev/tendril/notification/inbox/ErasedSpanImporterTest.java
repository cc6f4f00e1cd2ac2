package dev.tendril.notification.inbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tendril.notification.RunningNotificationService;
import dev.tendril.testkit.LifelogSchema;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class ErasedSpanImporterTest {
  private static final String ERASE_TWO_VANS =
      """
      INSERT INTO lifelog.types (name) VALUES ('Van');
      INSERT INTO lifelog.sources (name) VALUES ('vans');
      INSERT INTO lifelog.subjects (type, id) VALUES ('Van', 'purged'), ('Van', 'kept');
      INSERT INTO lifelog.revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
      SELECT s.key, now(), 1, now(), s.key, o.key, 0, true, '{"speed": 1}' FROM lifelog.subjects s, lifelog.sources o;
      INSERT INTO lifelog.revisions (subject, time, identity, revised, was_erased, was_items)
      SELECT subject, time, identity, now(), false, items FROM lifelog.revised_readings
      """;

  private static final String IMPORT_WAITS =
      """
      SELECT count(*) > 0 FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'UPDATE erasure_cursor%'
      """;

  @Test
  void aSubjectThatIsPurgedDuringAnImportLeavesNoSpan() throws IOException, SQLException {
    TestServers servers = TestServers.fresh();
    LifelogSchema.createIn(servers.database());
    var hub = RunningNotificationService.start(servers.properties());
    try (var context = hub.context();
        Connection holder = context.getBean(DataSource.class).getConnection();
        Statement lock = holder.createStatement()) {
      JdbcClient db = hub.bean(JdbcClient.class);
      holder.setAutoCommit(false);
      lock.execute("SELECT FROM erasure_cursor FOR UPDATE");
      db.sql(ERASE_TWO_VANS).update();
      await().until(() -> db.sql(IMPORT_WAITS).query(Boolean.class).single());

      db.sql("DELETE FROM lifelog.subjects WHERE id = 'purged'").update();
      holder.commit();

      var spans = db.sql("SELECT subject FROM erased_spans").query(String.class);
      await().untilAsserted(() -> assertThat(spans.list()).containsExactly("van/kept"));
    }
  }
}
