package dev.tendril.query.watchdogs;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.watching.WatchdogTarget;
import dev.tendril.model.SubscriptionWatchStatus;
import dev.tendril.model.SubscriptionWatchStatus.State;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.WatchdogVerdictReport;
import dev.tendril.platform.ConditionPoller;
import io.swagger.v3.oas.annotations.Hidden;
import java.time.Duration;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Internal routes by which other services start, end and inspect standing queries. */
@Hidden
@RestController
final class InternalWatchController {
  private static final Duration TO_START = Duration.ofSeconds(8);
  private static final Duration TO_END = Duration.ofSeconds(1);

  private final SubscriptionQueryResolver resolver;
  private final WatchdogSubscriptionRepository watches;
  private final WatchdogCheckpointRepository checkpoints;
  private final VerdictOutbox verdicts;
  private final WatchdogScheduler scheduler;
  private final WatchdogStatusReader reports;

  InternalWatchController(
      SubscriptionQueryResolver resolver,
      WatchdogRepositories stores,
      WatchdogScheduler scheduler,
      WatchdogStatusReader reports) {
    this.resolver = resolver;
    this.scheduler = scheduler;
    this.reports = reports;
    watches = stores.watches();
    verdicts = stores.verdicts();
    checkpoints = stores.checkpoints();
  }

  /** Starts watching a subscription. A repeated call only returns the current status. */
  @PutMapping("/internal/watches/{id}")
  SubscriptionWatchStatus start(@PathVariable String id, @RequestBody WatchRequest request) {
    if (watches.find(id).isEmpty()) {
      WatchdogTarget target = resolver.admit(request);
      watches.requestStart(id, target, resolver.engineFor(target, request.caller()), request);
      scheduler.wakeAll();
      ConditionPoller.await(TO_START, () -> watch(id).state != State.PENDING);
    }
    return status(id);
  }

  @GetMapping("/internal/watches/{id}")
  SubscriptionWatchStatus status(@PathVariable String id) {
    return reports.status(watch(id));
  }

  @DeleteMapping("/internal/watches/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void end(@PathVariable String id) {
    watches.requestEnd(id, "");
    scheduler.wakeAll();
    ConditionPoller.await(TO_END, () -> watches.find(id).isEmpty());
  }

  @PostMapping("/internal/watches/report")
  WatchdogVerdictReport report(@RequestBody WatchdogVerdictReport.Request request) {
    verdicts.confirm(request.stored());
    return reports.report();
  }

  @PostMapping("/internal/watches/grant-check")
  boolean covers(@RequestBody WatchRequest.GrantCheck check) {
    return resolver.covers(check.key(), check.request());
  }

  @GetMapping("/internal/log-position")
  Map<String, Long> logPosition() {
    return Map.of("number", checkpoints.lowest());
  }

  private WatchedSubscription watch(String id) {
    return watches
        .find(id)
        .filter(watch -> watch.ending == null)
        .orElseThrow(() -> ApiException.missing("watch", id));
  }
}
