package dev.tendril.query.backtests;

import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Backtest;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.platform.trust.ReceptionIdSigner;
import dev.tendril.query.queries.ParameterizedQuery;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Queries")
class BacktestController {
  record BacktestRequest(
      @Schema(example = "SELECT id, SOG FROM Ship WHERE SOG > :knots FOR 1 minute")
          @Nullable String query,
      @Schema(description = "A service's name, in place of a query") @Nullable String service,
      @Schema(example = "{\"knots\": 20}") @Nullable Map<String, Object> params,
      @Schema(type = "string", description = "Whom Self stands for, as Type/id; for admins")
          @Nullable SubjectId self,
      @Schema(format = "date-time", example = "2020-06-30T00:00:00Z") @Nullable String from,
      @Schema(format = "date-time", example = "2020-07-01T00:00:00Z", description = "Exclusive")
          @Nullable String to) {}

  record BacktestReceipt(String receptionId) {}

  private final BacktestQueue queue;
  private final ReceptionIdSigner receptions;
  private final Clock clock;

  BacktestController(BacktestQueue queue, ReceptionIdSigner receptions, Clock clock) {
    this.queue = queue;
    this.receptions = receptions;
    this.clock = clock;
  }

  @PostMapping("/v1/backtests")
  @AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(summary = "Try a standing query on stored readings; the reception gets its result")
  ResponseEntity<BacktestReceipt> runBacktest(@RequestBody BacktestRequest body, ApiCaller caller) {
    Instant now = clock.instant();
    Instant from = body.from() == null ? null : DplTimeRules.parseLiteral(body.from());
    Instant to = body.to() == null ? null : DplTimeRules.parseLiteral(body.to());
    if (from != null && to != null && !from.isBefore(to)) {
      throw new BadInputException("'from' must be earlier than 'to'.");
    }
    if (from != null && !from.isBefore(now)) {
      throw new BadInputException("'from' is in the future. A backtest reads stored readings.");
    }
    var request =
        new WatchRequest(
            body.query(),
            body.service(),
            Objects.requireNonNullElse(body.params(), Map.of()),
            ParameterizedQuery.self(caller, body.self()),
            caller,
            caller,
            UUID.randomUUID().toString());
    String reception = receptions.issueForKey(caller);
    queue.add(new Backtest(reception, request, from, to, now));
    return ResponseEntity.accepted()
        .location(URI.create("/v1/receptions/" + reception))
        .body(new BacktestReceipt(reception));
  }
}
