package dev.tendril.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.ManualExample;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestHubs;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(DebianServers.SECOND_PASS)
class CraneWarningExampleIT {
  @Test
  void theCommandsInItsReadmeWarnAliceAndPutThatOnRecord() throws IOException {
    String commands =
        ManualExample.in("examples/crane-warning/README.md").stream()
            .map(ManualExample::code)
            .collect(joining());

    String output = TestHubs.shared().shell(ProjectFiles.file("."), commands).exits(0).out();

    assertThat(output)
        .contains(
            "\"kind\":\"enter\"", "\"distance\":28.9", "\"locked\":true", "\"state\":\"warning\"")
        .containsPattern("Worker/alice +tower-1 +\\S+Z +28.9 +\\d")
        .containsPattern(",Worker/alice,enter,.*,Worker/alice,.*,Worker/alice,");
  }
}
