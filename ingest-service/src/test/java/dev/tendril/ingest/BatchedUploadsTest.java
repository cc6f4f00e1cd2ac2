package dev.tendril.ingest;

import static dev.tendril.model.events.SmileMessageCodec.SMILE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Answers;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.model.events.UploadRoute;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.servicetest.TestCallers;
import dev.tendril.servicetest.TestServiceHttpClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Uploads that reach ingest-service in one call from the gateway. */
class BatchedUploadsTest {
  private static final RunningIngest ingest = RunningIngest.SHARED;
  private static final Map<String, String> CSV = Map.of("Content-Type", "text/csv");

  @Test
  void eachRouteAndOptionIsReadAsItsOwnAndARefusalSparesItsNeighbours() throws Exception {
    ingest.declare("Courier", "couriers", Map.of());
    ApiCaller phone = TestCallers.device(new SubjectId("Courier", "own"), "couriers");
    String fix = "id=other&lat=60&lon=24&timestamp=1615708800";
    String ownTracks = "{\"_type\":\"location\",\"lat\":60,\"lon\":24,\"tst\":1615708800}";
    byte[] file = "time,kg\n1615708800,4".getBytes(UTF_8);

    List<Answer> answers =
        send(
            "couriers",
            new Call(phone, UploadRoute.OSMAND, fix, Map.of(), new byte[0]),
            new Call(phone, UploadRoute.READINGS, "subject=other", CSV, file),
            byAdmin(
                UploadRoute.OWNTRACKS,
                null,
                Map.of("X-Limit-U", "named"),
                ownTracks.getBytes(UTF_8)),
            byAdmin(UploadRoute.READINGS, "subjekt=typo", CSV, file),
            byAdmin(UploadRoute.READINGS, "subject=zipped", CSV, gzip(file)));

    assertThat(answers)
        .map(answer -> answer.refusal() == null ? 0 : answer.refusal().status())
        .containsExactly(0, 403, 0, 400, 0);
    assertThat(ingest.queuedSubjects("couriers")).containsExactly("own", "named", "zipped");
  }

  @Test
  void anUploadOfSeveralPartsKeepsItsPlaceAmongTheOthers() throws Exception {
    ingest.declare("Crate", "crates", Map.of());
    List<String> ids = IntStream.range(0, 1_200).mapToObj(i -> "c" + i).toList();

    List<Answer> answers = send("crates", csv(List.of("first")), csv(ids), csv(List.of("last")));

    List<String> queued = ingest.queuedSubjects("crates");
    assertThat(queued).hasSize(1_202).startsWith("first").endsWith("last").containsSequence(ids);
    assertThat(ingest.parts("crates.0", answers.get(1).receptionId()))
        .map(part -> part.readings().size())
        .containsExactly(500, 500, 200);
  }

  private static Call csv(List<String> ids) {
    String rows = ids.stream().map(id -> id + ",1615708800,1\n").collect(Collectors.joining());
    byte[] body = ("id,time,kg\n" + rows).getBytes(UTF_8);
    var headers = Map.of("Content-Type", "text/csv", "Content-Length", "" + body.length);
    return byAdmin(UploadRoute.READINGS, null, headers, body);
  }

  private static Call byAdmin(
      UploadRoute route, String query, Map<String, String> headers, byte[] body) {
    return new Call(TestCallers.ADMIN, route, query, headers, body);
  }

  private static List<Answer> send(String source, Call... calls) throws Exception {
    TestServiceHttpClient gateway = ingest.service.as(JwtService.OF_GATEWAY);
    byte[] batch = SMILE.writeValueAsBytes(new UploadBatchRequest(source, List.of(calls)));
    var request =
        HttpRequest.newBuilder(gateway.url().resolve(UploadBatchRequest.PATH))
            .header("Authorization", "Bearer " + gateway.token())
            .POST(HttpRequest.BodyPublishers.ofByteArray(batch))
            .build();
    var response =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).isEqualTo(200);
    return SMILE.readValue(response.body(), Answers.class).answers();
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write(plain);
    }
    return zipped.toByteArray();
  }
}
