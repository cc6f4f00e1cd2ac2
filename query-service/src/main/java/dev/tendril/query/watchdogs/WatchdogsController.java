package dev.tendril.query.watchdogs;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.api.Problem;
import dev.tendril.model.Names;
import dev.tendril.query.watchdogs.Reports.Summary;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Shows admins the running standing queries. */
@Tag(name = "Watchdogs")
@RestController
final class WatchdogsController {
  private final Reports reports;

  WatchdogsController(Reports reports) {
    this.reports = reports;
  }

  @Operation(summary = "List the watchdogs, with the instance that runs each")
  @GetMapping("/v1/watchdogs")
  Page<Summary> list(@ParameterObject Paging paging) {
    return reports.watchdogs(paging);
  }

  @Operation(summary = "Get one watchdog")
  @GetMapping("/v1/watchdogs/{id}")
  Summary get(@PathVariable String id) {
    return reports.watchdog(Names.storable(id)).orElseThrow(() -> Problem.missing("watchdog", id));
  }
}
