package dev.tendril.query.executions;

import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.broker.BrokerDestinations;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.platform.trust.ReceptionIdSigner;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Services")
class QueryExecutionController {
  record ExecutionRequest(
      @Schema(example = "{\"range\": \"500 m\"}") @Nullable Map<String, Object> params,
      @Schema(type = "string", description = "Whom Self stands for, as Type/id; for admins")
          @Nullable SubjectId self) {}

  record ExecutionReceipt(String receptionId) {}

  private final QueuedQueryRunner executions;
  private final LifelogReader lifelog;
  private final ReceptionIdSigner receptions;
  private final BrokerClient broker;

  QueryExecutionController(
      QueuedQueryRunner executions,
      LifelogReader lifelog,
      ReceptionIdSigner receptions,
      BrokerClient broker) {
    this.executions = executions;
    this.lifelog = lifelog;
    this.receptions = receptions;
    this.broker = broker;
  }

  @PostMapping("/v1/services/{name}/executions")
  @AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Queue one run of a service; the reception gets its result")
  ResponseEntity<ExecutionReceipt> executeService(
      @PathVariable String name,
      @RequestBody(required = false) @Nullable ExecutionRequest request,
      ApiCaller caller) {
    Map<String, Object> params =
        request == null || request.params() == null ? Map.of() : request.params();
    String reception = receptions.issue(caller, name);
    Execution execution =
        new Execution(reception, name, params, caller, request == null ? null : request.self());
    executions.check(execution, lifelog.catalog(), false);
    broker.send(BrokerDestinations.EXECUTIONS, execution);
    return ResponseEntity.accepted()
        .location(URI.create("/v1/receptions/" + reception))
        .body(new ExecutionReceipt(reception));
  }

  /** Checks a query sent with an upload, except for properties that the upload may yet add. */
  @Hidden
  @PostMapping("/internal/executions/check")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void checkExecution(@RequestBody Execution execution) {
    executions.check(execution, lifelog.catalog(), true);
  }
}
