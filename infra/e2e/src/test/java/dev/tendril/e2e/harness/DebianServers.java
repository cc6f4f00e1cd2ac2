package dev.tendril.e2e.harness;

import static java.util.stream.Collectors.toMap;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The PostgreSQL and RabbitMQ that {@code .ci/servers} runs in a folder. */
public record DebianServers(Path folder) {
  /** Tags the tests that {@code .ci/run} repeats on these servers. */
  public static final String SECOND_PASS = "second-pass";

  /** Those of the shared hub, unless it has the embedded pair. */
  public static final Optional<DebianServers> SHARED =
      Optional.ofNullable(System.getProperty("e2e.servers")).map(Path::of).map(DebianServers::new);

  /** The variables that point a hub at them. */
  public Map<String, String> environment() {
    return variables(run("env"));
  }

  /** Makes a database and a virtual host for another hub, and returns its variables. */
  public Map<String, String> addHub(String name) {
    run("add", name);
    return variables(run("env", name));
  }

  private static Map<String, String> variables(String lines) {
    return lines.lines().map(line -> line.split("=", 2)).collect(toMap(v -> v[0], v -> v[1]));
  }

  /** Sends SIGKILL, and starts them again when the outage is closed. */
  public FaultInjector.Outage kill(String... servers) {
    run(Stream.concat(Stream.of("kill"), Arrays.stream(servers)).toArray());
    return () -> run("start");
  }

  /** Runs a command of the script, and returns what it printed. */
  public String run(Object... words) {
    Stream<Object> script = Stream.of(ProjectFiles.file(".ci/servers"), folder);
    return CommandRun.program(Stream.concat(script, Arrays.stream(words)).toArray()).exits(0).out();
  }
}
