package dev.tendril.e2e.gateway;

import static dev.tendril.e2e.harness.ApiClient.reading;
import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.testkit.HttpAnswer;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A hub that is given an OTLP endpoint, and a receiver for it on loopback. */
class TracingIT {
  private static final String SUBJECT = "nadia-31f0";

  private record ServiceSpan(String service, Span span) {}

  private final List<ResourceSpans> received = new CopyOnWriteArrayList<>();

  @Test
  void eachReceptionIsOneTraceThatHoldsNoSubjectAndNoKey() throws IOException {
    var receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/v1/traces",
        call -> {
          // An export request has the same encoding as TracesData.
          received.addAll(TracesData.parseFrom(call.getRequestBody()).getResourceSpansList());
          call.sendResponseHeaders(200, -1);
          call.close();
        });
    receiver.start();
    String endpoint = "http://127.0.0.1:" + receiver.getAddress().getPort();
    try (var hub = HubProcess.own("tracing", Map.of("TENDRIL_OTLP_ENDPOINT", endpoint)).start()) {
      ApiClient admin = hub.admin();
      admin.declare("Traced", "traced", Map.of("location", "point"));
      var grants =
          Map.of(
              "name",
              "phone",
              "role",
              "device",
              "subject",
              "Traced/" + SUBJECT,
              "sources",
              List.of("traced"));
      String key = admin.post("/v1/keys", grants).ok().field("key");

      List<String> uploads = new ArrayList<>(uploadAtOnce(admin, 20));
      HttpAnswer fromApp =
          hub.anonymous()
              .get("/v1/sources/traced/osmand?lat=1&lon=2&id=" + SUBJECT + "&key=" + key)
              .ok();
      uploads.add(fromApp.header("Location").replace("/v1/receptions/", ""));
      uploads.forEach(this::awaitUploadTrace);
      String purge =
          admin
              .done(admin.delete("/v1/subjects/Traced/" + SUBJECT + "?purge=true"))
              .path("id")
              .asString();

      eventually()
          .untilAsserted(
              () ->
                  assertThat(parents(purge))
                      .containsEntry("gateway-service", "none")
                      .containsEntry("lifelog-service", "gateway-service")
                      .containsEntry("query-service", "lifelog-service"));
      assertThat(received.toString())
          .contains("/internal/small-uploads", "process source.traced.0", "stored=1")
          .doesNotContain(SUBJECT, key, hub.adminKey())
          .as("A tracking app's upload shares a call too")
          .doesNotContain("/osmand");
    } finally {
      receiver.stop(0);
    }
  }

  /** Small uploads that arrive together share a call to ingest-service, and then messages. */
  private static List<String> uploadAtOnce(ApiClient admin, int count) {
    List<CompletableFuture<HttpAnswer>> answers =
        IntStream.range(0, count)
            .mapToObj(n -> reading(SUBJECT, "2026-01-01T00:00:00Z", Map.of("n", n)))
            .map(
                body ->
                    CompletableFuture.supplyAsync(
                        () -> admin.post("/v1/sources/traced/readings", body),
                        work -> new Thread(work).start()))
            .toList();
    return answers.stream().map(answer -> answer.join().expect(202).field("receptionId")).toList();
  }

  private void awaitUploadTrace(String reception) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(parents(reception))
                    .isEqualTo(
                        Map.of(
                            "gateway-service", "none",
                            "ingest-service", "gateway-service",
                            "filter-service", "ingest-service",
                            "lifelog-service", "ingest-service",
                            "view-service", "ingest-service")));
  }

  /** For each service with a span in the reception's trace, the service of that span's parent. */
  private Map<String, String> parents(String reception) {
    ByteString trace = ByteString.copyFrom(HexFormat.of().parseHex(reception, 0, 32));
    List<ServiceSpan> spans = new ArrayList<>();
    for (ResourceSpans export : received) {
      String service =
          export.getResource().getAttributesList().stream()
              .filter(attribute -> attribute.getKey().equals("service.name"))
              .findFirst()
              .orElseThrow()
              .getValue()
              .getStringValue();
      export.getScopeSpansList().stream()
          .flatMap(scope -> scope.getSpansList().stream())
          .filter(span -> span.getTraceId().equals(trace))
          .forEach(span -> spans.add(new ServiceSpan(service, span)));
    }
    Map<ByteString, String> services =
        spans.stream()
            .collect(Collectors.toMap(each -> each.span().getSpanId(), ServiceSpan::service));
    services.put(ByteString.EMPTY, "none");
    return spans.stream()
        .collect(
            Collectors.toMap(
                ServiceSpan::service,
                each -> services.getOrDefault(each.span().getParentSpanId(), "missing"),
                (first, second) -> first));
  }
}
