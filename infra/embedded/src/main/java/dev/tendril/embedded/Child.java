package dev.tendril.embedded;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A process with a log and a pid file, which stops when this JVM ends, however it ends. */
public final class Child implements AutoCloseable {
  /**
   * A watcher waits for the end of standard input, a pipe from this JVM, and then signals the
   * child. It is forked twice, since PostgreSQL takes an unknown child's death for a crash.
   */
  private static final String LIFELINE =
      "exec 3<&0; ( (read -r _ <&3; kill -s \"$0\" $$) >/dev/null 2>&1 & );"
          + " exec \"$@\" 3<&- </dev/null";

  /** Keeps Ctrl-C from the children, so that they can be stopped in order. macOS lacks it. */
  private static final Path SETSID = Path.of("/usr/bin/setsid");

  private static final Duration START_LIMIT = Duration.ofMinutes(10);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(40);
  private static final Duration ORPHAN_LIMIT = Duration.ofSeconds(10);
  private static final long LOG_LIMIT = 20 << 20;

  /** The signal that asks a program to stop cleanly. */
  public enum Signal {
    INT,
    TERM
  }

  private final String name;
  private final DataFolder folder;
  private final ProcessBuilder builder;
  private volatile @Nullable Process process;

  /**
   * Describes a process. Its command must name the folder early on, which is how an orphan is told
   * from a stranger that has its pid. Secrets go in the environment.
   */
  public Child(
      String name,
      DataFolder folder,
      Signal stop,
      List<String> command,
      Map<String, String> environment) {
    this.name = name;
    this.folder = folder;
    var line = new ArrayList<String>();
    if (Files.isExecutable(SETSID)) {
      line.add(SETSID.toString());
    }
    line.addAll(List.of("/bin/sh", "-c", LIFELINE, stop.name()));
    line.addAll(command);
    builder =
        new ProcessBuilder(line)
            .directory(folder.root().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(folder.log(name).toFile()));
    builder.environment().putAll(environment);
  }

  /** A command that runs the JVM that this one runs on. */
  public static List<String> java(DataFolder folder, List<String> arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dtendril.data=" + folder.root());
    command.add("-XX:+ExitOnOutOfMemoryError");
    command.addAll(arguments);
    return command;
  }

  public synchronized void start() throws IOException {
    Path log = folder.log(name);
    if (Files.exists(log) && Files.size(log) > LOG_LIMIT) {
      Files.move(log, log.resolveSibling(log.getFileName() + ".1"), REPLACE_EXISTING);
    }
    Process started = builder.start();
    process = started;
    DataFolder.write(pidFile(), started.pid() + "\n");
  }

  public boolean isAlive() {
    Process current = process;
    return current != null && current.isAlive();
  }

  /** Runs something if the process, which must have been started, ends with status 0. */
  public void onSuccess(Runnable next) {
    var unused =
        Objects.requireNonNull(process)
            .onExit()
            .thenAccept(
                ended -> {
                  if (ended.exitValue() == 0) {
                    next.run();
                  }
                });
  }

  /** Waits until the test holds; fails if the process ends first. */
  public void await(BooleanSupplier ready) throws InterruptedException {
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (!ready.getAsBoolean()) {
      if (!isAlive() || System.nanoTime() > deadline) {
        throw new StartFailure(name + " did not start; see " + folder.log(name));
      }
      MILLISECONDS.sleep(50);
    }
  }

  /** Asks the process to stop and waits; kills it if it will not. It may be started again. */
  @Override
  public synchronized void close() {
    Process current = process;
    if (current == null) {
      return;
    }
    try {
      current.getOutputStream().close();
      if (!current.waitFor(STOP_LIMIT.toSeconds(), SECONDS)) {
        current.destroyForcibly().waitFor();
      }
      Files.deleteIfExists(pidFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Clears away the children of a run that was killed. Their lifelines have told them to stop
   * already; those that do not are killed. The caller must hold the folder's lock.
   */
  public static void endOrphans(DataFolder folder) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + ORPHAN_LIMIT.toNanos();
    try (var pidFiles = Files.newDirectoryStream(folder.run(""), "*.pid")) {
      for (Path file : pidFiles) {
        var orphan =
            ProcessHandle.of(Long.parseLong(Files.readString(file).strip()))
                .filter(found -> !found.equals(ProcessHandle.current()));
        while (orphan.isPresent() && isChildOf(folder, orphan.get())) {
          if (System.nanoTime() > deadline) {
            orphan.get().destroyForcibly();
          }
          MILLISECONDS.sleep(50);
        }
        Files.delete(file);
      }
    }
  }

  private static boolean isChildOf(DataFolder folder, ProcessHandle process) {
    String line = process.info().commandLine().orElse("") + " ";
    return line.contains(" -Dtendril.data=" + folder.root() + " ")
        || line.contains(" -D " + folder.root().resolve("postgres") + " ");
  }

  private Path pidFile() {
    return folder.run(name + ".pid");
  }
}
