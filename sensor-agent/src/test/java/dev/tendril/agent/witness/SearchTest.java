package dev.tendril.agent.witness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.agent.camera.Archive;
import dev.tendril.agent.camera.View;
import dev.tendril.dpl.Task;
import dev.tendril.model.Findings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SearchTest {
  private static final Instant NOON = Instant.parse("2026-05-01T12:00:00Z");
  private static final Instant NOW = NOON.plusSeconds(60);

  private Archive archive;

  @BeforeEach
  void fill(@TempDir Path folder) {
    archive = new Archive(folder, 1_000_000, Duration.ofDays(1), () -> NOW);
    for (int second = 0; second < 3; second++) {
      archive.add(NOON.plusSeconds(second), new byte[3_000]);
    }
  }

  @Test
  void aFullResultSaysWhereToGoOn() {
    Findings first = search("SELECT frame FROM READING", 10_000);
    Findings rest =
        search("SELECT frame FROM READING WHERE time >= '2026-05-01T12:00:02Z'", 10_000);

    assertThat(first.rows()).hasSize(2);
    assertThat(first.gap()).startsWith("The search stopped at 2026-05-01T12:00:02Z");
    assertThat(rest.rows()).hasSize(1);
    assertThat(rest.gap()).isNull();
  }

  @Test
  void aDamagedFrameIsAGap() {
    Findings findings = search("SELECT frame FROM READING WHERE MOTION(frame, region)", 10_000);

    assertThat(findings.rows()).isEmpty();
    assertThat(findings.gap()).endsWith("12:00:00Z: It is not a JPEG or PNG picture.");
  }

  @Test
  void noImageLeavesUnlessTheTaskSelectsIt() {
    assertThat(search("SELECT * FROM READING WHERE frame IS NOT NULL", 10_000).rows())
        .hasSize(3)
        .allSatisfy(row -> assertThat(row).containsOnlyKeys("id", "time", "camera"));
  }

  private Findings search(String query, int bytes) {
    return new Search(Task.compile(query, Map.of()), new View("c", Map.of(), null), archive, bytes)
        .run(NOW);
  }
}
