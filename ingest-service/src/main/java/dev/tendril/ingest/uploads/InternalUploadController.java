package dev.tendril.ingest.uploads;

import dev.tendril.api.ApiException;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Answers;
import dev.tendril.model.events.UploadBatchRequest.Refusal;
import dev.tendril.model.events.UploadRoute.UploadReceipt;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.readings.formats.QuarantineReplayRequest;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Accepts uploads from other services: the gateway's batches, and retries of rejected readings. */
@RestController
final class InternalUploadController {
  private final UploadService uploads;
  private final HttpUploadReceiver receiver;

  InternalUploadController(UploadService uploads, HttpUploadReceiver receiver) {
    this.uploads = uploads;
    this.receiver = receiver;
  }

  @PostMapping("/internal/sources/{name}/replays")
  CompletableFuture<UploadReceipt> replay(
      @PathVariable String name, ApiCaller caller, HttpServletRequest request) throws IOException {
    // Not @RequestBody, since a replay may exceed the usual size limit of a request body.
    var replay =
        JsonMappers.TEXT.readValue(request.getInputStream(), QuarantineReplayRequest.class);
    return uploads.receive(name, caller, replay).thenApply(UploadReceipt::new);
  }

  /** Takes small uploads that the gateway has batched into one call. Each can fail separately. */
  @SuppressWarnings("unused") // Taking the response tells Spring MVC that this method writes it.
  @PostMapping(UploadBatchRequest.PATH)
  void take(HttpServletRequest request, HttpServletResponse response) throws IOException {
    var batch =
        SmileMessageCodec.SMILE.readValue(request.getInputStream(), UploadBatchRequest.class);
    List<CompletableFuture<Answer>> answers =
        receiver.receive(batch).stream()
            .map(
                id ->
                    id.handle(
                        (reception, failure) ->
                            failure == null ? new Answer(reception, null) : refusal(failure)))
            .toList();
    // Returning the future would pass the request through all filters and Spring MVC a second time.
    AsyncContext call = request.startAsync();
    call.setTimeout(0);
    var unused =
        CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new))
            .thenRun(() -> call.start(() -> respond(call, answers)));
  }

  private static void respond(AsyncContext call, List<CompletableFuture<Answer>> answers) {
    try {
      var all = new Answers(answers.stream().map(CompletableFuture::join).toList());
      byte[] body = SmileMessageCodec.SMILE.writeValueAsBytes(all);
      ServletResponse response = call.getResponse();
      response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
      response.setContentLength(body.length);
      response.getOutputStream().write(body);
    } catch (IOException expected) {
      // The gateway has gone. Its clients send again, and their readings count as duplicates.
    } finally {
      call.complete();
    }
  }

  private static Answer refusal(Throwable failure) {
    ApiException problem = ProblemResponseMapper.describe(failure);
    return new Answer(null, new Refusal(problem.status(), problem.getMessage(), problem.fields()));
  }
}
