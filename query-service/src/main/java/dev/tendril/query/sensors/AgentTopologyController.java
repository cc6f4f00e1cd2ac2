package dev.tendril.query.sensors;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.events.AgentReport;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.query.sensors.AgentTopologyReader.TopologyAgent;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Agents")
final class AgentTopologyController {
  private final AgentTopologyReader topology;
  private final AgentReportRepository reports;

  AgentTopologyController(AgentTopologyReader topology, AgentReportRepository reports) {
    this.topology = topology;
    this.reports = reports;
  }

  @Operation(summary = "List the agents, each with the sensors that it leads")
  @GetMapping("/v1/topology")
  Page<TopologyAgent> listTopology(@RequestParam @Nullable String site, PagingParams paging) {
    return topology.page(site == null ? null : NameRules.definition("site", site), paging);
  }

  @Operation(summary = "Get one agent, with its sensors")
  @GetMapping("/v1/topology/{id}")
  TopologyAgent getTopologyAgent(@PathVariable String id) {
    return topology.find(checked(id)).orElseThrow(() -> ApiException.missing("agent", id));
  }

  @Operation(summary = "Report on an agent, and hear of purges. Agents call this themselves")
  @AllowRoles(KeyRole.AGENT)
  @PutMapping("/v1/topology/{id}")
  AgentReport.News reportAgent(
      @PathVariable String id, @RequestBody AgentReport report, ApiCaller caller) {
    return reports.save(checked(id), report, caller);
  }

  @Operation(summary = "Forget an agent. One that still runs comes back with its next report")
  @DeleteMapping("/v1/topology/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void deleteTopologyAgent(@PathVariable String id) {
    if (!reports.delete(checked(id))) {
      throw ApiException.missing("agent", id);
    }
  }

  private static String checked(String id) {
    return NameRules.definition("agent", id);
  }
}
