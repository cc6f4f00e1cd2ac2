package dev.tendril.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.bench.harness.BenchmarkHttpClient;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** QuestDB, from the jar on this class path, set to sync each commit. */
public final class QuestDbServer implements AutoCloseable {
  private final PeerProcess server;
  private final BenchmarkHttpClient http;

  public QuestDbServer() throws Exception {
    Path folder = Files.createTempDirectory("questdb-bench");
    String address = PeerProcess.freeAddress();
    Map<String, String> settings =
        Map.of(
            "QDB_TELEMETRY_ENABLED", "false",
            "QDB_CAIRO_COMMIT_MODE", "sync",
            "QDB_HTTP_NET_BIND_TO", address,
            "QDB_HTTP_MIN_ENABLED", "false",
            "QDB_PG_ENABLED", "false",
            "QDB_LINE_TCP_ENABLED", "false");
    String jar =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> new File(entry).getName().startsWith("questdb-"))
            .findFirst()
            .orElseThrow();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String main = "io.questdb/io.questdb.ServerMain";
    server =
        PeerProcess.start(
            folder,
            settings,
            java,
            "-XX:+UseParallelGC",
            "-p",
            jar,
            "-m",
            main,
            "-d",
            folder.toString());
    http = new BenchmarkHttpClient(URI.create("http://" + address), "");
    server.await("QuestDB starts", () -> !rows("SELECT 1").isEmpty());
  }

  /** Stores lines of InfluxDB's line protocol. They become readable a little later. */
  public void write(byte[] lines) throws IOException {
    http.call("POST", "/write", "text/plain", lines);
  }

  public void awaitCount(long readings) throws Exception {
    server.await(
        "QuestDB shows every reading",
        () -> rows("SELECT count() FROM van").at("/0/0").asLong() == readings);
  }

  /** Runs a query, and returns each row as an array. */
  public JsonNode rows(String sql) throws IOException {
    return http.get("/exec?query=" + URLEncoder.encode(sql, UTF_8)).path("dataset");
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
