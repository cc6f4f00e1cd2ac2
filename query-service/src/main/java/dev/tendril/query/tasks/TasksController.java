package dev.tendril.query.tasks;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.api.Problem;
import dev.tendril.dpl.pushdown.Post;
import dev.tendril.model.Caller;
import dev.tendril.model.Names;
import dev.tendril.model.Role;
import dev.tendril.web.Allow;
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
final class TasksController {
  private final Switchboard switchboard;
  private final Register register;

  TasksController(Switchboard switchboard, Register register) {
    this.switchboard = switchboard;
    this.register = register;
  }

  @Allow(Role.AGENT)
  @Operation(
      summary = "Follow an agent's tasks. Agents call this themselves",
      description = "Gzipped server-sent events, each a SensorML process with all of its tasks.")
  @PostMapping("/v1/agents/tasks")
  void followTasks(
      Caller caller,
      @Parameter(description = "The agent's own id") @RequestParam String agent,
      @RequestBody Post post,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    if (caller.role() != Role.AGENT) {
      throw Problem.forbidden("Only a key with the role agent has tasks.");
    }
    switchboard.connect(caller, Names.definition("agent", agent), post, request, response);
  }

  @Operation(summary = "List the connected agents, with their tasks")
  @GetMapping("/v1/agents/tasks")
  Page<AgentTasks> listTasks(@ParameterObject Paging paging) {
    return paging
        .page(register.after(paging.after(), paging.fetch()), Register.Entry::id)
        .map(entry -> AgentTasks.of(entry, entry.told()));
  }
}
