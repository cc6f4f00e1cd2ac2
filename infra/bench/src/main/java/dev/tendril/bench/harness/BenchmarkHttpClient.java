package dev.tendril.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.JsonMappers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Calls a hub's API or a peer's, and throws on any error status. */
public record BenchmarkHttpClient(URI url, String key) {
  static {
    System.setProperty("http.maxConnections", "256");
    System.setProperty("sun.net.http.retryPost", "false");
  }

  public BenchmarkHttpClient withKey(Map<String, ?> grants) throws IOException {
    return new BenchmarkHttpClient(url, call("POST", "/v1/keys", grants).path("key").asString());
  }

  public BenchmarkHttpClient at(URI other) {
    return new BenchmarkHttpClient(other, key);
  }

  public JsonNode get(String path) throws IOException {
    return answer(open("GET", path));
  }

  /** Makes a call whose answer names a reception in its Location, and returns that ID. */
  public String getReception(String path) throws IOException {
    HttpURLConnection call = open("GET", path);
    answer(call);
    String location = call.getHeaderField("Location");
    return location.substring(location.lastIndexOf('/') + 1);
  }

  public JsonNode call(String method, String path, Object json) throws IOException {
    return call(method, path, "application/json", JsonMappers.TEXT.writeValueAsBytes(json));
  }

  public JsonNode call(String method, String path, String mediaType, byte[] bytes)
      throws IOException {
    HttpURLConnection call = open(method, path);
    call.setRequestProperty("Content-Type", mediaType);
    call.setDoOutput(true);
    try (OutputStream out = call.getOutputStream()) {
      out.write(bytes);
    }
    return answer(call);
  }

  /** Declares a subject type, and a source (a named input) that accepts readings of that type. */
  public void define(String type, String source, Map<String, ?> definition) throws IOException {
    call("PUT", "/v1/types/" + type, definition);
    call("PUT", "/v1/sources/" + source, Map.of("type", type));
  }

  public void defineService(String name, String description, String query) throws IOException {
    call("PUT", "/v1/services/" + name, Map.of("description", description, "query", query));
  }

  /** Subscribes to a "query" or a "service", and returns the subscription's path. */
  public String subscribe(String field, String value) throws IOException {
    return "/v1/subscriptions/"
        + call("POST", "/v1/subscriptions", Map.of(field, value)).path("id").asString();
  }

  /** Posts readings, and returns the reception ID, with which their storing can be awaited. */
  public String send(String source, byte[] readings) throws IOException {
    JsonNode accepted = call("POST", readings(source), "application/json", readings);
    return accepted.path("receptionId").asString();
  }

  /** Streams NDJSON lines in one request, and returns the reception's ID. */
  public String stream(String source, Iterable<String> lines) throws IOException {
    HttpURLConnection call = open("POST", readings(source));
    call.setRequestProperty("Content-Type", "application/x-ndjson");
    call.setDoOutput(true);
    call.setChunkedStreamingMode(1 << 16);
    try (OutputStream out = call.getOutputStream()) {
      for (String line : lines) {
        out.write((line + "\n").getBytes(UTF_8));
      }
    }
    return answer(call).path("receptionId").asString();
  }

  /** Waits until the readings can be read back. */
  public JsonNode awaitDone(String reception) throws IOException {
    while (true) {
      JsonNode found = get("/v1/receptions/" + reception + "?wait=30s");
      switch (found.path("state").asString()) {
        case "done" -> {
          return found;
        }
        case "pending" -> {}
        default -> throw new IOException("A reception failed: " + found);
      }
    }
  }

  /** Runs a query, and returns column {@code n} of its first row. */
  public long count(String query) throws IOException {
    return rows(query).at("/0/n").asLong();
  }

  public JsonNode rows(String query) throws IOException {
    return call("POST", "/v1/queries", Map.of("query", query)).path("rows");
  }

  /** Downloads a file, and returns the number of its lines. */
  public long countLines(String path) throws IOException {
    InputStream file = open("GET", path).getInputStream();
    try (var text = new BufferedReader(new InputStreamReader(file, UTF_8))) {
      return text.lines().count();
    }
  }

  public InputStream events(String path) throws IOException {
    HttpURLConnection call = open("GET", path);
    call.setRequestProperty("Accept", "text/event-stream");
    return call.getInputStream();
  }

  private static String readings(String source) {
    return "/v1/sources/" + source + "/readings";
  }

  /** Uses HttpURLConnection, since HttpClient would take far more CPU from the hub under test. */
  private HttpURLConnection open(String method, String path) throws IOException {
    var call = (HttpURLConnection) url.resolve(path).toURL().openConnection();
    call.setRequestMethod(method);
    call.setRequestProperty("Authorization", "Bearer " + key);
    call.setRequestProperty("Accept", "application/json");
    return call;
  }

  private static JsonNode answer(HttpURLConnection call) throws IOException {
    boolean refused = call.getResponseCode() >= 300;
    try (InputStream body = refused ? call.getErrorStream() : call.getInputStream()) {
      JsonNode json = JsonMappers.TEXT.readTree(body.readAllBytes());
      if (refused) {
        throw new IOException(call.getURL().getPath() + " was refused: " + json);
      }
      return json;
    }
  }
}
