package dev.tendril.servicetest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.JsonMappers;
import dev.tendril.testkit.Await;
import dev.tendril.testkit.HttpAnswer;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Calls one service with a token. A {@code String} body is sent as it is, any other as JSON. */
public record TestServiceHttpClient(URI url, String token) {
  private static final String JSON = "application/json";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public HttpAnswer get(String path) {
    return call("GET", path, JSON, null);
  }

  public HttpAnswer post(String path, @Nullable Object body) {
    return call("POST", path, JSON, body);
  }

  public HttpAnswer put(String path, @Nullable Object body) {
    return call("PUT", path, JSON, body);
  }

  public HttpAnswer patch(String path, Object body) {
    return call("PATCH", path, JSON, body);
  }

  public HttpAnswer delete(String path) {
    return call("DELETE", path, JSON, null);
  }

  public HttpAnswer call(String method, String path, String contentType, @Nullable Object body) {
    var request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Await.USUAL)
            // JDK 17's client can lose the answer on a connection that it reuses (JDK-8338569).
            .header("Connection", "close")
            .header("Authorization", "Bearer " + token);
    if (body == null) {
      request.method(method, BodyPublishers.noBody());
    } else {
      String text = body instanceof String raw ? raw : JsonMappers.TEXT.writeValueAsString(body);
      request.header("Content-Type", contentType).method(method, BodyPublishers.ofString(text));
    }
    return new HttpAnswer(HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join());
  }

  /** Every item of a list, page after page. */
  public List<JsonNode> all(String path) {
    String more = path + (path.contains("?") ? "&" : "?") + "cursor=";
    HttpAnswer page = get(path);
    var items = new ArrayList<>(page.items());
    while (page.json().hasNonNull("next")) {
      page = get(more + URLEncoder.encode(page.field("next"), UTF_8));
      items.addAll(page.items());
    }
    return items;
  }
}
