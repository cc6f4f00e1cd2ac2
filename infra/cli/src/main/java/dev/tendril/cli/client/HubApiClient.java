package dev.tendril.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls a hub's public API with one key. Error responses throw {@link CommandFailedException}. */
public final class HubApiClient {
  public static final JsonMapper JSON = JsonMapper.shared();

  /** Longer than the hub's longest long poll. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final HttpClient http;
  private final String url;
  private final String key;

  public HubApiClient(URI url, String key) {
    this(url, key, null);
  }

  /** A null {@code trust} means the JDK's default trust store. */
  public HubApiClient(URI url, String key, @Nullable SSLContext trust) {
    var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    client.connectTimeout(Duration.ofSeconds(10));
    http = (trust == null ? client : client.sslContext(trust)).build();
    this.url = url.toString().replaceFirst("/+$", "");
    this.key = key;
  }

  /** Fills each {@code %s} of a path template with a URL-encoded value. */
  public static String path(String template, Object... values) {
    var encoded = Arrays.stream(values).map(value -> URLEncoder.encode(value.toString(), UTF_8));
    return template.formatted(encoded.map(value -> value.replace("+", "%20")).toArray());
  }

  public JsonNode get(String path) throws InterruptedException {
    return get(path, TIMEOUT);
  }

  /** Treats the hub as unreachable if it does not respond within {@code limit}. */
  JsonNode get(String path, Duration limit) throws InterruptedException {
    return read(request(path).timeout(limit));
  }

  JsonNode post(String path, Object body, Duration limit) throws InterruptedException {
    return withBody("POST", path, body, limit);
  }

  public JsonNode post(String path, Object body) throws InterruptedException {
    return post(path, body, TIMEOUT);
  }

  public JsonNode put(String path, Object body) throws InterruptedException {
    return withBody("PUT", path, body, TIMEOUT);
  }

  public void delete(String path) throws InterruptedException {
    read(request(path).timeout(TIMEOUT).DELETE());
  }

  public boolean exists(String path) throws InterruptedException {
    try {
      get(path);
      return true;
    } catch (CommandFailedException e) {
      if (e.isNotFound()) {
        return false;
      }
      throw e;
    }
  }

  public boolean isReady() throws InterruptedException {
    try {
      get("/actuator/health/readiness");
      return true;
    } catch (CommandFailedException notYet) {
      return false;
    }
  }

  /** Fetches all pages of a list, and returns their items. */
  public List<JsonNode> list(String path) throws InterruptedException {
    var items = new ArrayList<JsonNode>();
    for (JsonNode page = get(path); ; ) {
      page.path("items").forEach(items::add);
      if (!page.hasNonNull("next")) {
        return items;
      }
      page =
          get(
              path
                  + (path.contains("?") ? "&" : "?")
                  + path("cursor=%s", page.path("next").asString()));
    }
  }

  /** Streams a body of any length. The path must name the format; the hub detects gzip itself. */
  public JsonNode upload(String path, Supplier<InputStream> body) throws InterruptedException {
    var request = request(path).header("Content-Type", "application/octet-stream");
    return read(request.POST(BodyPublishers.ofInputStream(body)));
  }

  public InputStream download(String path) throws InterruptedException {
    return download(request(path));
  }

  /** Streams the answer to a POST. */
  public InputStream download(String path, Object body) throws InterruptedException {
    return download(withJson("POST", path, body));
  }

  private InputStream download(HttpRequest.Builder request) throws InterruptedException {
    try {
      return send(request).body();
    } catch (IOException e) {
      throw connectionFailure(e);
    }
  }

  /** Polls a 202 response's reception (progress record), with no timeout, until the work ends. */
  public JsonNode awaitReception(JsonNode accepted) throws InterruptedException {
    String id = accepted.path("receptionId").asString();
    while (true) {
      JsonNode reception;
      try {
        reception = get(path("/v1/receptions/%s?wait=30s", id));
      } catch (CommandFailedException e) {
        throw e.about("accepted as reception " + id + ", but its outcome is unknown");
      }
      if (!reception.path("state").asString().equals("pending")) {
        return reception;
      }
    }
  }

  private JsonNode withBody(String method, String path, Object body, Duration limit)
      throws InterruptedException {
    return read(withJson(method, path, body).timeout(limit));
  }

  private HttpRequest.Builder withJson(String method, String path, Object body) {
    var request = request(path).header("Content-Type", "application/json");
    return request.method(method, BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url + path)).header("Authorization", "Bearer " + key);
  }

  private JsonNode read(HttpRequest.Builder request) throws InterruptedException {
    try (InputStream body = send(request).body()) {
      return JSON.readTree(body.readAllBytes());
    } catch (IOException e) {
      throw connectionFailure(e);
    }
  }

  private HttpResponse<InputStream> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    var response = http.send(request.build(), BodyHandlers.ofInputStream());
    if (response.statusCode() < 300) {
      return response;
    }
    try (InputStream body = response.body()) {
      String plain = url + " answered with status " + response.statusCode();
      boolean problem = response.headers().firstValue("Content-Type").orElse("").contains("json");
      JsonNode details = problem ? JSON.readTree(body.readAllBytes()) : JSON.createObjectNode();
      String kept = details.path("receptionId").stringValue(null);
      throw new CommandFailedException(response.statusCode(), describe(details, plain), kept);
    }
  }

  private static String describe(JsonNode problem, String fallback) {
    String detail = problem.path("detail").asString(fallback);
    if (!problem.hasNonNull("line")) {
      return detail;
    }
    String column = problem.hasNonNull("column") ? ", column " + problem.path("column") : "";
    return "line " + problem.path("line") + column + ": " + detail;
  }

  private CommandFailedException connectionFailure(IOException cause) {
    if (cause instanceof SSLHandshakeException && isUntrusted(cause)) {
      return new CommandFailedException(
          "the certificate of %s is not trusted, or names another host; if it is your own, give it with --certificate"
              .formatted(url));
    }
    return CommandFailedException.unreachable(
        cause instanceof ConnectException
            ? "no hub answers at " + url + "; start one with `tendril up`, or name it with --url"
            : "lost contact with " + url + " (" + cause.getMessage() + ")");
  }

  private static boolean isUntrusted(@Nullable Throwable failure) {
    return failure instanceof CertificateException
        || (failure != null && isUntrusted(failure.getCause()));
  }
}
