package dev.tendril.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A hub or agent process, started with the {@code tendril} script as a user would. */
public final class TendrilProcess implements AutoCloseable {
  private static final Duration LONGEST_START = Duration.ofMinutes(10);

  private static final Pattern PSS = Pattern.compile("\\bPss: +(\\d+)");

  private final Process process;
  private final String announced;
  private final double secondsToStart;

  /** Starts the process, and blocks until its output matches {@code ready}. */
  public TendrilProcess(Path log, String javaOptions, Pattern ready, Object... arguments)
      throws IOException, InterruptedException {
    ProcessBuilder builder = command(log, javaOptions, arguments);
    long start = System.nanoTime();
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    Matcher line = ready.matcher("");
    while (!line.reset(new String(Files.readAllBytes(log), UTF_8)).find()) {
      if (process.waitFor(10, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > LONGEST_START.toNanos()) {
        throw new IllegalStateException("It did not start: " + Files.readString(log));
      }
    }
    secondsToStart = (System.nanoTime() - start) / 1e9;
    announced = line.group(1);
  }

  /** Runs a command to its end, and throws if it fails. */
  public static void run(Path log, Object... arguments) throws IOException, InterruptedException {
    if (command(log, "", arguments).start().waitFor() != 0) {
      throw new IllegalStateException("The command failed: " + Files.readString(log));
    }
  }

  private static ProcessBuilder command(Path log, String javaOptions, Object... arguments) {
    List<String> command =
        new ArrayList<>(List.of(System.getenv().getOrDefault("TENDRIL_SCRIPT", "./tendril")));
    Arrays.stream(arguments).forEach(word -> command.add(word.toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    // The caller's environment may point to a real hub's database and broker.
    builder.environment().keySet().removeIf(name -> name.startsWith("TENDRIL_"));
    builder.environment().put("TENDRIL_JAVA_OPTS", javaOptions);
    return builder;
  }

  /** The first group that the {@code ready} pattern captured. */
  public String announced() {
    return announced;
  }

  public double secondsToStart() {
    return secondsToStart;
  }

  public double processorSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  /** Like {@link #processorSeconds}, with the database and the broker. Linux only. */
  public double processorSecondsWithChildren() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
            .mapToLong(TendrilProcess::processorTicks)
            .sum()
        / 100.0;
  }

  /** The bytes of the objects that are left after a full garbage collection. */
  public long liveHeapBytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram = new ProcessBuilder(jcmd, "" + process.pid(), "GC.class_histogram").start();
    String table = new String(histogram.getInputStream().readAllBytes(), UTF_8).strip();
    return Long.parseLong(table.substring(table.lastIndexOf(' ') + 1));
  }

  /** Hundredths of a second, with those of children that have ended, which Java leaves out. */
  private static long processorTicks(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  /** Memory of the process and its children, counting shared pages once. Linux only. */
  public OptionalDouble residentMegabytes() {
    var all = Stream.concat(Stream.of(process.toHandle()), process.descendants());
    double kilobytes = all.mapToLong(TendrilProcess::proportionalKilobytes).sum();
    return kilobytes == 0 ? OptionalDouble.empty() : OptionalDouble.of(kilobytes * 1024 / 1e6);
  }

  private static long proportionalKilobytes(ProcessHandle process) {
    try {
      Matcher size =
          PSS.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/smaps_rollup")));
      return size.find() ? Long.parseLong(size.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }

  @Override
  public void close() {
    stop();
  }

  public void stop() {
    process.destroy();
    process.onExit().join();
  }
}
