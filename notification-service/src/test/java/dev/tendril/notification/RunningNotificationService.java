package dev.tendril.notification;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.HubComponent;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.trust.JwtService;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** One running notification-service, called as the gateway would call it. */
public record RunningNotificationService(ConfigurableApplicationContext context) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public static RunningNotificationService start(Map<String, ?> settings) {
    return new RunningNotificationService(
        ServiceLauncher.of(HubComponent.NOTIFICATION, NotificationApplication.class)
            .with(settings)
            .run());
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  private int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  private String authorization(ApiCaller caller) {
    return "Bearer " + bean(JwtService.class).issue(caller, HubComponent.NOTIFICATION);
  }

  /** The answer, which must have this status. */
  JsonNode call(ApiCaller caller, String method, String path, Object body, int status) {
    HttpResponse<String> answer = begin(caller, method, path, body).join();
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    return JsonMappers.TEXT.readTree(answer.body());
  }

  public JsonNode get(ApiCaller caller, String path) {
    return call(caller, "GET", path, null, 200);
  }

  CompletableFuture<HttpResponse<String>> begin(
      ApiCaller caller, String method, String path, Object body) {
    var content =
        body == null
            ? BodyPublishers.noBody()
            : BodyPublishers.ofString(JsonMappers.TEXT.writeValueAsString(body));
    var request = request(caller, path).header("Content-Type", "application/json");
    return send(request.method(method, content), BodyHandlers.ofString());
  }

  <T> CompletableFuture<HttpResponse<T>> send(
      HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    return HTTP.sendAsync(request.build(), body);
  }

  /** Starts a long poll, and gives the body of its answer. */
  CompletableFuture<JsonNode> poll(ApiCaller caller, String path) {
    Stream<String> answer = StubGatewayCall.send(this, request(caller, path));
    return CompletableFuture.supplyAsync(
        () -> {
          try (answer) {
            return JsonMappers.TEXT.readTree(answer.findFirst().orElseThrow());
          }
        },
        work -> new Thread(work).start());
  }

  /** The lines of an event stream. */
  Stream<String> stream(ApiCaller caller, String path, String lastEventId) {
    var request = request(caller, path).header("Accept", "text/event-stream");
    if (lastEventId != null) {
      request.header("Last-Event-ID", lastEventId);
    }
    return StubGatewayCall.send(this, request).flatMap(String::lines);
  }

  HttpRequest.Builder request(ApiCaller caller, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
        .timeout(Duration.ofMinutes(2))
        // JDK 17's client can lose the answer on a connection that it reuses (JDK-8338569).
        .header("Connection", "close")
        .header("Authorization", authorization(caller));
  }
}
