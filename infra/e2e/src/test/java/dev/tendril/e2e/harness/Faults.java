package dev.tendril.e2e.harness;

import static dev.tendril.e2e.harness.Patience.eventually;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Breaks a hub's processes, the embedded servers among them. */
public final class Faults {
  /** Whether the servers are RabbitMQ and PostgreSQL of a user's own. */
  public static final boolean EXTERNAL = Servers.SHARED.isPresent();

  /** A fault that lasts until it is closed. */
  public interface Outage extends AutoCloseable {
    @Override
    void close() throws IOException, SQLException;
  }

  private Faults() {}

  /** The variables that point a hub at the external servers; none for the embedded pair. */
  public static Map<String, String> environment() {
    return Servers.SHARED.map(Servers::environment).orElse(Map.of());
  }

  /** It is kept from starting by hiding a file that it needs. */
  public static Outage killEmbeddedDatabase(Hub hub) throws IOException {
    Path needed = hub.data().resolve("postgres/PG_VERSION");
    Path hidden = Files.move(needed, needed.resolveSibling("PG_VERSION.hidden"));
    ProcessHandle server = hub.process(hub.pid("postgres"));
    kill(Stream.concat(Stream.of(server), server.children()).toList());
    return () -> Files.move(hidden, needed);
  }

  /** It is kept from starting by a stranger's lock on its queues. */
  public static Outage killEmbeddedBroker(Hub hub) throws SQLException {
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
    kill(List.of(hub.process(hub.pid("broker"))));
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
    kill(List.of(ProcessHandle.of(pid).orElseThrow()));
  }

  /** The same for several at once. */
  public static void kill(List<ProcessHandle> processes) {
    processes.forEach(ProcessHandle::destroyForcibly);
    eventually().until(() -> processes.stream().noneMatch(Faults::isRunning));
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
}
