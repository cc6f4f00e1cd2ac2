package dev.tendril.ingest.uploads;

import static java.util.Collections.nCopies;

import dev.tendril.api.ApiException;
import dev.tendril.ingest.uploads.UploadController.UploadReceipt;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.model.events.UploadBatchRequest;
import dev.tendril.model.events.UploadBatchRequest.Answer;
import dev.tendril.model.events.UploadBatchRequest.Answers;
import dev.tendril.model.events.UploadBatchRequest.Call;
import dev.tendril.model.events.UploadBatchRequest.Refusal;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.requests.ProblemResponseMapper;
import dev.tendril.readings.formats.HttpUpload;
import dev.tendril.readings.formats.QuarantineReplayRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Accepts uploads from other services: the gateway's batches, and retries of rejected readings. */
@RestController
final class InternalUploadController {
  private final UploadService uploads;

  InternalUploadController(UploadService uploads) {
    this.uploads = uploads;
  }

  @PostMapping("/internal/sources/{name}/replays")
  UploadReceipt replay(@PathVariable String name, ApiCaller caller, HttpServletRequest request)
      throws IOException {
    // Not @RequestBody, since a replay may exceed the usual size limit of a request body.
    var replay =
        JsonMappers.TEXT.readValue(request.getInputStream(), QuarantineReplayRequest.class);
    return new UploadReceipt(uploads.receive(name, caller, replay));
  }

  /** Takes small uploads that the gateway has batched into one call. Each can fail separately. */
  @PostMapping(UploadBatchRequest.PATH)
  void take(HttpServletRequest request, HttpServletResponse response) throws IOException {
    var batch =
        SmileMessageCodec.SMILE.readValue(request.getInputStream(), UploadBatchRequest.class);
    Answers answers = new Answers(begin(batch).stream().map(Supplier::get).toList());
    byte[] body = SmileMessageCodec.SMILE.writeValueAsBytes(answers);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }

  private List<Supplier<Answer>> begin(UploadBatchRequest load) {
    List<Supplier<Answer>> begun = new ArrayList<>();
    for (Call call : load.calls()) {
      try {
        HttpUpload upload = HttpUpload.of(call.contentType(), call.body());
        UploadService.QueuedUpload queued = uploads.queue(load.source(), call.caller(), upload);
        begun.add(() -> confirmed(queued));
      } catch (RuntimeException e) {
        begun.add(() -> refusal(e));
        if (e instanceof OutageException) {
          // Fail the remaining uploads at once, since each would wait for the same timeout.
          begun.addAll(nCopies(load.calls().size() - begun.size(), () -> refusal(e)));
          break;
        }
      }
    }
    return begun;
  }

  private static Answer confirmed(UploadService.QueuedUpload queued) {
    try {
      return new Answer(queued.awaitDurable(), null);
    } catch (RuntimeException e) {
      return refusal(e);
    }
  }

  private static Answer refusal(RuntimeException failure) {
    ApiException problem = ProblemResponseMapper.describe(failure);
    return new Answer(null, new Refusal(problem.status(), problem.getMessage(), problem.fields()));
  }
}
