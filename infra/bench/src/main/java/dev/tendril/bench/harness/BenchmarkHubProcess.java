package dev.tendril.bench.harness;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A hub started by {@code tendril up} with default settings, in a temporary folder. */
public record BenchmarkHubProcess(Path data, TendrilProcess program) implements AutoCloseable {
  public static BenchmarkHubProcess start() throws IOException, InterruptedException {
    return start("");
  }

  public static BenchmarkHubProcess start(String javaOptions)
      throws IOException, InterruptedException {
    Path data = Files.createTempDirectory("tendril-bench");
    Pattern ready = Pattern.compile("(Tendril is )");
    Object[] arguments = {"up", "--data", data, "--port", 0};
    var hub = new TendrilProcess(data.resolve("up.log"), javaOptions, ready, arguments);
    return new BenchmarkHubProcess(data, hub);
  }

  public BenchmarkHttpClient admin() throws IOException {
    return new BenchmarkHttpClient(URI.create(read("run/url")), read("admin.key"));
  }

  /** Adds the hub's start-up time and memory to a benchmark's own figures. */
  public Map<String, Object> figures(Map<String, Object> own) {
    Map<String, Object> all = new LinkedHashMap<>(new TreeMap<>(own));
    all.put("secondsToReady", program.secondsToStart());
    program.residentMegabytes().ifPresent(megabytes -> all.put("residentMegabytes", megabytes));
    return all;
  }

  @Override
  public void close() throws IOException {
    program.stop();
    MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private String read(String file) throws IOException {
    return Files.readString(data.resolve(file)).strip();
  }
}
