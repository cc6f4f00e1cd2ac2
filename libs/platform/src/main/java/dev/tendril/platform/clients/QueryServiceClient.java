package dev.tendril.platform.clients;

import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SubscriptionWatchStatus;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.WatchdogVerdictReport;
import dev.tendril.model.events.Execution;
import java.util.List;
import java.util.UUID;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.service.annotation.DeleteExchange;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.annotation.PutExchange;
import tools.jackson.databind.JsonNode;

@HttpExchange("http://query/internal")
public interface QueryServiceClient {
  /** A named query's definition, and the subject types that the query reads. */
  record ServiceWithTypes(JsonNode service, List<String> types) {}

  @GetExchange("/services")
  List<ServiceWithTypes> services();

  /** Checks a request to run a saved query, and throws the error that running it would give. */
  @PostExchange("/executions/check")
  void checkExecution(@RequestBody Execution execution);

  @PostExchange("/sites/{site}/facts")
  SiteSubjectFacts siteFacts(
      @PathVariable String site, @RequestBody SiteSubjectFacts.Request request);

  @GetExchange("/sites/{site}/silence")
  SiteSubjectFacts.SilentAgentEvidence siteSilence(
      @PathVariable String site, @RequestParam long sinceMillis);

  @PutExchange("/watches/{id}")
  SubscriptionWatchStatus startWatch(@PathVariable UUID id, @RequestBody WatchRequest request);

  @GetExchange("/watches/{id}")
  SubscriptionWatchStatus watchStatus(@PathVariable UUID id);

  @DeleteExchange("/watches/{id}")
  void endWatch(@PathVariable UUID id);

  @PostExchange("/watches/report")
  WatchdogVerdictReport verdictReport(@RequestBody WatchdogVerdictReport.Request request);

  @PostExchange("/watches/grant-check")
  boolean grantsCover(@RequestBody WatchRequest.GrantCheck check);
}
