package dev.tendril.e2e.harness;

import static dev.tendril.e2e.harness.Patience.eventually;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Breaks the shared hub's processes and servers, embedded or not. */
public final class Faults {
  private static final String FOLDER = System.getProperty("e2e.servers");

  /** Whether the servers are RabbitMQ and PostgreSQL of a user's own. */
  public static final boolean EXTERNAL = FOLDER != null;

  /** A fault that lasts until it is closed. */
  public interface Outage extends AutoCloseable {
    @Override
    void close() throws IOException, SQLException;
  }

  private Faults() {}

  /** The variables that point a hub at the external servers; none for the embedded pair. */
  public static Map<String, String> environment() {
    return EXTERNAL
        ? script("env").lines().map(line -> line.split("=", 2)).collect(toMap(v -> v[0], v -> v[1]))
        : Map.of();
  }

  /** The embedded one is killed, and kept from starting by hiding a file that it needs. */
  public static Outage stopDatabase(Hub hub) throws IOException {
    if (EXTERNAL) {
      return stop("postgres");
    }
    Path needed = hub.data().resolve("postgres/PG_VERSION");
    Path hidden = Files.move(needed, needed.resolveSibling("PG_VERSION.hidden"));
    kill(hub.pid("postgres"));
    return () -> Files.move(hidden, needed);
  }

  /** The embedded one is killed, and kept from starting by a stranger's lock on its queues. */
  public static Outage stopBroker(Hub hub) throws SQLException {
    if (EXTERNAL) {
      return stop("rabbitmq");
    }
    Connection stranger = hub.database();
    // Joins the line for the lock behind the running broker, and so ahead of the next one.
    var waiting =
        new FutureTask<>(
            () ->
                stranger
                    .createStatement()
                    .execute("SELECT pg_advisory_lock(hashtext('tendril.broker'))"));
    new Thread(waiting).start();
    try (Connection onlooker = hub.database()) {
      String queued = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
      eventually().until(() -> onlooker.createStatement().executeQuery(queued).next());
    }
    kill(hub.pid("broker"));
    eventually().until(waiting::isDone);
    return stranger::close;
  }

  /** Freezes processes, as a machine that swaps or a long collection would. */
  public static Outage pause(List<ProcessHandle> processes) {
    signal("STOP", processes);
    return () -> signal("CONT", processes);
  }

  /** For a fault whose length is what is tested. Anything else waits for a condition. */
  public static void letPass(Duration length) {
    Instant end = Instant.now().plus(length);
    eventually().until(() -> Instant.now().isAfter(end));
  }

  /** Sends SIGKILL to a process that this run has started, itself or through a hub. */
  public static void kill(long pid) {
    ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
    process.destroyForcibly();
    eventually().until(() -> !isRunning(process));
  }

  /** Unlike {@code isAlive}, false for an orphan that has ended but that nobody has reaped. */
  public static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().commandLine().isPresent();
  }

  /** One of them may have ended meanwhile, as an idle database backend does. */
  private static void signal(String signal, List<ProcessHandle> processes) {
    String pids = processes.stream().map(process -> " " + process.pid()).collect(joining());
    new Run(List.of("sh", "-c", "kill -s " + signal + pids + " || true"), Map.of()).exits(0);
  }

  private static Outage stop(String server) {
    script("stop", server);
    return () -> script("start", server);
  }

  private static String script(String... arguments) {
    var command = new ArrayList<>(List.of(Checkout.file(".ci/servers").toString(), FOLDER));
    command.addAll(List.of(arguments));
    return new Run(command, Map.of()).exits(0).out();
  }
}
