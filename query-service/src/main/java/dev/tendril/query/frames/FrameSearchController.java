package dev.tendril.query.frames;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.RequestBodyValidator;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.CameraSearchResult;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.UUID;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;

@RestController
@Tag(name = "Agents")
class FrameSearchController {
  /** Bytes allowed for the JSON around the rows. */
  private static final int ENVELOPE_BYTES = 10_000;

  private final CameraArchiveRepository archives;
  private final FrameSearchRepository searches;
  private final FrameSearchResultMerger collector;

  FrameSearchController(
      CameraArchiveRepository archives,
      FrameSearchRepository searches,
      FrameSearchResultMerger collector) {
    this.archives = archives;
    this.searches = searches;
    this.collector = collector;
  }

  @GetMapping("/v1/agents/archives")
  @Operation(summary = "List the cameras whose frames can be searched")
  Page<CameraArchiveRepository.Archive> listArchives(@ParameterObject PagingParams paging) {
    return archives.list(paging);
  }

  @PutMapping("/v1/agents/archives/{source}/{camera}")
  @AllowRoles(KeyRole.AGENT)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Say that this agent keeps a camera's frames")
  void putArchive(@PathVariable String source, @PathVariable String camera, ApiCaller caller) {
    NameRules.definition("source", source);
    if (!caller.mayWrite(source)) {
      throw ApiException.forbidden(
          "The agent's key needs the camera's source '%s' in its 'sources'.".formatted(source));
    }
    archives.register(source, NameRules.definition("camera", camera), caller);
  }

  @DeleteMapping("/v1/agents/archives/{source}/{camera}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Stop searching a camera that is gone")
  void deleteArchive(@PathVariable String source, @PathVariable String camera) {
    archives.delete(source, camera);
  }

  /** Reads the body by hand, since it may be far larger than any other JSON body. */
  @PutMapping("/v1/agents/searches/{id}")
  @AllowRoles(KeyRole.AGENT)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Answer a search of one camera's frames, with {rows, gap?}")
  void answerSearch(@PathVariable UUID id, InputStream body, ApiCaller caller) throws IOException {
    int room = searches.maxAnswerBytes(id, caller.id());
    searches.answer(id, findings(body.readNBytes(room + ENVELOPE_BYTES)));
    collector.collectSoon();
  }

  private static CameraSearchResult findings(byte[] json) {
    try {
      CameraSearchResult findings = JsonMappers.TEXT.readValue(json, CameraSearchResult.class);
      if (findings == null) {
        throw notFindings();
      }
      for (Map<String, Object> row : RequestBodyValidator.checked(findings).rows()) {
        Instant.parse(String.valueOf(row == null ? null : row.get("time")));
      }
      return findings;
    } catch (JacksonException | DateTimeParseException e) {
      throw notFindings();
    }
  }

  private static BadInputException notFindings() {
    return new BadInputException(
        "The body must be {rows, gap?} with a time in each row, and no larger than the search allows.");
  }
}
