package dev.tendril.e2e.harness;

import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One run of the {@code tendril} script, or of another program. Closing it sends SIGTERM. */
public final class CommandRun implements AutoCloseable {
  /**
   * No test is timed, and the optimising compiler would take half of a small machine. Turning it
   * off shrinks the code cache to 48 MB, which a hub overflows and then fails calls. Verifying
   * bytecode and collecting for the classes of a start only slow that start. {@code ArchiveIT} runs
   * a hub without these options.
   */
  public static final String JAVA_OPTIONS =
      "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:MetaspaceSize=256m"
          + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private static final Path CONSOLES = ProjectFiles.file("infra/e2e/target/consoles");

  private final Process process;
  private final Path out;
  private final Path err;

  CommandRun(List<String> command, Map<String, String> environment) {
    try {
      Files.createDirectories(CONSOLES);
      out = Files.createTempFile(CONSOLES, "", ".out");
      err = Path.of(out.toString().replaceFirst("out$", "err"));
      var builder =
          new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      // Whoever runs the tests may have a real hub's addresses set.
      builder.environment().keySet().removeIf(name -> name.matches("TENDRIL_(?!JAVA_OPTS).*"));
      builder
          .environment()
          .merge("TENDRIL_JAVA_OPTS", JAVA_OPTIONS, (own, usual) -> usual + " " + own);
      builder.environment().putAll(environment);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Starts {@code ./tendril} with more variables in its environment. */
  public static CommandRun tendril(Map<String, String> environment, Object... arguments) {
    var command = new ArrayList<>(List.of(ProjectFiles.file("tendril").toString()));
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return new CommandRun(command, environment);
  }

  /** Starts another program, which must be installed. */
  public static CommandRun program(Object... words) {
    return new CommandRun(Arrays.stream(words).map(Object::toString).toList(), Map.of());
  }

  public long pid() {
    return process.pid();
  }

  /** Unlike a pid, a handle is never reused for another process. */
  ProcessHandle handle() {
    return process.toHandle();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Standard output so far. */
  public String out() {
    return read(out);
  }

  /** Standard error so far. */
  public String err() {
    return read(err);
  }

  /** Waits for the end, which must have this status. */
  public CommandRun exits(int status) {
    awaitEnd();
    assertThat(process.exitValue()).as(this::toString).isEqualTo(status);
    return this;
  }

  /** Waits until it has printed the text, on either stream; fails if it ends first. */
  public CommandRun awaitText(String text) {
    eventually().atMost(Await.START).until(() -> !isAlive() || toString().contains(text));
    assertThat(toString()).contains(text);
    return this;
  }

  /** Sends SIGKILL. */
  public void kill() {
    process.destroyForcibly();
    awaitEnd();
  }

  @Override
  public void close() {
    process.destroy();
    awaitEnd();
  }

  @Override
  public String toString() {
    return out() + err();
  }

  private void awaitEnd() {
    // Not onExit: if the process ended long ago, that waits for any new process with its pid.
    try {
      assertThat(process.waitFor(Await.START.toSeconds(), SECONDS)).as(this::toString).isTrue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static String read(Path file) {
    try {
      // Unlike readString, this tolerates a character that is only half written.
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
