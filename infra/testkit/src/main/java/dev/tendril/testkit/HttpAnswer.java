package dev.tendril.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP response, with assertions that show its body when they fail. */
public record HttpAnswer(HttpResponse<String> response) {
  public int status() {
    return response.statusCode();
  }

  /** Fails, showing the body, on any other status. */
  public HttpAnswer expect(int status) {
    assertThat(status()).as(this::toString).isEqualTo(status);
    return this;
  }

  /** Fails, showing the body, unless the status is 2xx. */
  public HttpAnswer ok() {
    assertThat(status()).as(this::toString).isBetween(200, 299);
    return this;
  }

  public String text() {
    return response.body();
  }

  public JsonNode json() {
    return JsonMapper.shared().readTree(text());
  }

  /** A top-level field, as text. */
  public String field(String name) {
    return json().required(name).asString();
  }

  /** The items of a list, or the rows of a query's result. */
  public List<JsonNode> items() {
    JsonNode json = ok().json();
    return json.required(json.has("rows") ? "rows" : "items").valueStream().toList();
  }

  /** Asserts the status, and returns the {@code detail} field of the JSON error body. */
  public String problem(int status) {
    assertThat(expect(status).header("Content-Type")).startsWith("application/problem+json");
    return field("detail");
  }

  /** Returns the header's first value, or null if it is absent. */
  public @Nullable String header(String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  @Override
  public String toString() {
    return "%s %s -> %d %.2000s"
        .formatted(response.request().method(), response.uri().getPath(), status(), text());
  }
}
