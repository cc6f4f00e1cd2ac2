package dev.tendril.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.DebianServers;
import dev.tendril.e2e.harness.ProjectFiles;
import dev.tendril.e2e.harness.TestHubs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(DebianServers.SECOND_PASS)
class CraneWarningExampleIT {
  @Test
  void theCommandsInItsReadmeWarnAliceAndPutThatOnRecord()
      throws IOException, InterruptedException {
    String readme = Files.readString(ProjectFiles.file("examples/crane-warning/README.md"));
    String commands =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(readme)
            .results()
            .map(block -> block.group(1))
            .collect(joining());
    var shell =
        new ProcessBuilder("sh", "-ec", commands).directory(ProjectFiles.file(".").toFile());
    shell.environment().put("TENDRIL_URL", TestHubs.shared().url().toString());
    shell.environment().put("TENDRIL_KEY", TestHubs.shared().adminKey());

    Process run = shell.redirectErrorStream(true).start();
    String output = new String(run.getInputStream().readAllBytes(), UTF_8);

    assertThat(run.waitFor()).as(output).isZero();
    assertThat(output)
        .contains(
            "\"kind\":\"enter\"", "\"distance\":28.9", "\"locked\":true", "\"state\":\"warning\"")
        .containsPattern(
            "\"arm\":\"tower-1\",\"started\":\"[^\"]+\",\"closest\":28.9,\"reaction\":\\d")
        .containsPattern(",Worker/alice,enter,.*,Worker/alice,.*,Worker/alice,");
  }
}
