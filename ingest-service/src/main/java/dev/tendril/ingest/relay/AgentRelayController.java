package dev.tendril.ingest.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.api.JsonErrorMessages;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.model.events.OutboxRelayRequest;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.readings.decoding.UploadBodyReader;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

@RestController
@Tag(name = "Agents")
@AllowRoles(KeyRole.AGENT)
final class AgentRelayController {
  /** JSON limits above those of other requests, since a batch of readings can be large. */
  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder().maxDocumentLength(16_000_000).maxNestingDepth(40).build();

  private static final JsonMapper JSON =
      JsonMapper.builder(JsonFactory.builder().streamReadConstraints(LIMITS).build())
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  private final RelayedUploadService relay;

  AgentRelayController(RelayedUploadService relay) {
    this.relay = relay;
  }

  @Operation(
      summary = "Relay the oldest parcels of an agent's outbox. Agents call this themselves",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              description = "{parcels: [{source, key?, readings?, rejected?}]}, plain or gzipped",
              content =
                  @Content(mediaType = "application/json", schema = @Schema(type = "object"))))
  @PostMapping("/v1/relay/readings")
  CompletableFuture<OutboxRelayRequest.Delivery> relayReadings(
      ApiCaller caller, HttpServletRequest request) {
    return relay.deliver(caller, read(request));
  }

  private static List<OutboxBatch> read(HttpServletRequest request) {
    OutboxRelayRequest relayed;
    try (var body = new UploadBodyReader(request.getInputStream(), UTF_8, characters -> {})) {
      relayed = JSON.readValue(body, OutboxRelayRequest.class);
    } catch (StreamConstraintsException e) {
      throw new BadInputException(
          "The body is past a limit: 16 MB in all, nested at most 40 deep.");
    } catch (JacksonException e) {
      throw e.getCause() instanceof BadInputException invalid
          ? invalid
          : JsonErrorMessages.explain(e);
    } catch (IOException e) {
      throw new BadInputException("The body is damaged or cut short.");
    }
    if (relayed == null
        || relayed.parcels() == null
        || relayed.parcels().size() > OutboxRelayRequest.MOST_BATCHES
        || !relayed.parcels().stream().allMatch(AgentRelayController::isComplete)) {
      throw new BadInputException(
          "Send up to %d 'parcels', each with a 'source', and readings with 'subject', 'time' and 'values'."
              .formatted(OutboxRelayRequest.MOST_BATCHES));
    }
    return relayed.parcels();
  }

  private static boolean isComplete(@Nullable OutboxBatch batch) {
    return batch != null
        && batch.source() != null
        && batch.readings().stream()
            .allMatch(
                r -> r != null && r.subject() != null && r.time() != null && r.values() != null)
        && batch.rejected().stream()
            .allMatch(r -> r != null && r.message() != null && r.raw() != null);
  }
}
