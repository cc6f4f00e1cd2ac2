package dev.tendril.lifelog.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.history.types.TypeRowMapper;
import dev.tendril.model.StalenessSettings;
import dev.tendril.model.SubjectType;
import dev.tendril.model.ValueKind;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;

class KindCountsMigrationTest {

  @Test
  void theKindsOfReadingsFromTheFirstReleaseAreCounted() throws Exception {
    try (Connection connection = TestServers.freshDatabase().connect();
        Statement db = connection.createStatement()) {
      migrate(db, "V1__lifelog");
      db.execute(
          """
          INSERT INTO types (name, seen) VALUES ('Van', '{"speed": "text", "load": "number", "at": "text"}');
          INSERT INTO subjects (type, id) VALUES ('Van', 'v');
          INSERT INTO readings SELECT 1, now(), n, now(), n, 1, 0, false, items FROM unnest(ARRAY[
            '{"speed": "starting", "load": 1, "at": "depot"}',
            '{"speed": 3, "load": " N/A", "at": {"lat": 1, "lon": 2}}',
            '{"speed": 4.5, "load": 2}']::jsonb[]) WITH ORDINALITY r (items, n)""");

      migrate(db, "V3__liveness");
      migrate(db, "V4__kind_counts");

      try (ResultSet row = db.executeQuery("SELECT * FROM published.types")) {
        assertThat(row.next()).isTrue();
        SubjectType van = TypeRowMapper.type(row);
        assertThat(van.seen())
            .isEqualTo(
                Map.of("speed", ValueKind.NUMBER, "load", ValueKind.NUMBER, "at", ValueKind.POINT));
        assertThat(van.mixed())
            .isEqualTo(
                Map.of(
                    "speed", List.of(ValueKind.NUMBER, ValueKind.TEXT),
                    "at", List.of(ValueKind.TEXT, ValueKind.POINT)));
        assertThat(van.liveness()).isEqualTo(StalenessSettings.UNSET);
      }
    }
  }

  private static void migrate(Statement db, String name) throws IOException, SQLException {
    db.execute(new ClassPathResource("db/lifelog/" + name + ".sql").getContentAsString(UTF_8));
  }
}
