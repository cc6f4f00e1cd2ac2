package dev.tendril.query.tasks;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.dpl.pushdown.AgentSensorAreas;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Agents")
final class AgentTaskController {
  private final AgentTaskStreamer streamer;
  private final ConnectedAgentRegistry registry;

  AgentTaskController(AgentTaskStreamer streamer, ConnectedAgentRegistry registry) {
    this.streamer = streamer;
    this.registry = registry;
  }

  @AllowRoles(KeyRole.AGENT)
  @Operation(
      summary = "Follow an agent's tasks. Agents call this themselves",
      description = "Gzipped server-sent events, each a SensorML process with all of its tasks.")
  @PostMapping("/v1/agents/tasks")
  void followTasks(
      ApiCaller caller,
      @Parameter(description = "The agent's own id") @RequestParam String agent,
      @RequestBody AgentSensorAreas post,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    if (caller.role() != KeyRole.AGENT) {
      throw ApiException.forbidden("Only a key with the role agent has tasks.");
    }
    streamer.connect(caller, NameRules.definition("agent", agent), post, request, response);
  }

  @Operation(summary = "List the connected agents, with their tasks")
  @GetMapping("/v1/agents/tasks")
  Page<AgentTasks> listTasks(@ParameterObject PagingParams paging) {
    return paging
        .page(registry.after(paging.after(), paging.fetch()), ConnectedAgentRegistry.Entry::id)
        .map(entry -> AgentTasks.of(entry, entry.told()));
  }
}
