package dev.tendril.gateway.audit;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.model.Caller;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Times;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Audit")
final class AuditController {
  private final AuditLog audit;

  AuditController(AuditLog audit) {
    this.audit = audit;
  }

  @Operation(summary = "List changes of keys and definitions, erasures and purges, newest first")
  @GetMapping("/v1/audit")
  Page<AuditLog.Entry> list(
      @RequestAttribute(KeyCheck.CALLER) Caller caller,
      @Parameter(description = "The id of the key that called") @RequestParam(required = false)
          @Nullable String key,
      @Parameter(example = "subject.purge") @RequestParam(required = false) @Nullable String action,
      @Parameter(example = "Worker/alice") @RequestParam(required = false) @Nullable String target,
      @RequestParam(required = false) @Nullable String from,
      @RequestParam(required = false) @Nullable String to,
      Paging paging) {
    KeyCheck.requireAdmin(caller);
    if (action != null && !Action.names().contains(action)) {
      throw new Invalid(
          "'%s' is not an action. Use one of %s."
              .formatted(Names.excerpt(action), String.join(", ", Action.names())));
    }
    return audit.find(
        new AuditLog.Search(
            key,
            action,
            target,
            from == null ? null : Times.parseParameter(from),
            to == null ? null : Times.parseParameter(to)),
        paging);
  }
}
