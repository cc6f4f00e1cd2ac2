package dev.tendril.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Debian's InfluxDB, with its default durability: a write is synced before it is answered. */
public final class InfluxDbServer implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      reporting-enabled = false
      reporting-disabled = true
      bind-address = "%2$s"
      [meta]
      dir = "%1$s/meta"
      [data]
      dir = "%1$s/data"
      wal-dir = "%1$s/wal"
      query-log-enabled = false
      %4$s
      [monitor]
      store-enabled = false
      [http]
      bind-address = "%3$s"
      log-enabled = false
      """;

  private static final String COMPACT_WHEN_IDLE =
      """
      cache-snapshot-write-cold-duration = "3s"
      compact-full-write-cold-duration = "5s"
      """;

  private final PeerProcess server;
  private final BenchmarkHttpClient http;

  /** With {@code compactsWhenIdle}, it compacts after seconds without writes, instead of hours. */
  public InfluxDbServer(boolean compactsWhenIdle) throws Exception {
    Path folder = Files.createTempDirectory("influxdb-bench");
    String address = PeerProcess.freeAddress();
    String compaction = compactsWhenIdle ? COMPACT_WHEN_IDLE : "";
    String settings =
        CONFIGURATION.formatted(folder, PeerProcess.freeAddress(), address, compaction);
    Path file = Files.writeString(folder.resolve("influxdb.conf"), settings);
    server = PeerProcess.start(folder, Map.of(), "influxd", "-config", file.toString());
    http = new BenchmarkHttpClient(URI.create("http://" + address), "");
    server.await("InfluxDB starts", () -> query("CREATE DATABASE fleet").has("results"));
  }

  /** Stores lines of InfluxDB's line protocol. They can be read back when this returns. */
  public void write(byte[] lines) throws IOException {
    http.call("POST", "/write?db=fleet", "text/plain", lines);
  }

  public long count() throws IOException {
    return query("SELECT count(speed) FROM van").at("/results/0/series/0/values/0/1").asLong();
  }

  /** Waits until each shard (a week of data) is one file and the log is empty; gives their size. */
  public long compactedBytes() throws Exception {
    server.await(
        "InfluxDB has compacted",
        () -> {
          List<File> data = files(".tsm");
          return size(files(".wal")) == 0
              && files(".tmp").isEmpty()
              && data.stream().map(File::getParent).distinct().count() == data.size();
        });
    return size(files(".tsm"));
  }

  private List<File> files(String extension) throws IOException {
    try (Stream<Path> all = Files.walk(server.folder())) {
      return all.map(Path::toFile).filter(file -> file.getName().endsWith(extension)).toList();
    }
  }

  private static long size(List<File> files) {
    return files.stream().mapToLong(File::length).sum();
  }

  private JsonNode query(String text) throws IOException {
    byte[] form = ("db=fleet&q=" + URLEncoder.encode(text, UTF_8)).getBytes(UTF_8);
    return http.call("POST", "/query", "application/x-www-form-urlencoded", form);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
