package dev.tendril.lifelog.purge;

import dev.tendril.lifelog.subjects.Access;
import dev.tendril.model.Caller;
import dev.tendril.model.Invalid;
import dev.tendril.model.Role;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.trust.ReceptionIds;
import dev.tendril.web.Allow;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.net.URI;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Subjects")
final class PurgeController {
  record Receipt(String receptionId) {}

  private final Access access;
  private final Purges purges;
  private final ReceptionIds receptions;

  PurgeController(Access access, Purges purges, ReceptionIds receptions) {
    this.access = access;
    this.purges = purges;
    this.receptions = receptions;
  }

  @Operation(summary = "Remove a subject physically from every service, and revoke its keys")
  @Allow({Role.DEVICE, Role.AGENT})
  @DeleteMapping("/v1/subjects/{type}/{id}")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Receipt> purge(
      Caller caller,
      @PathVariable String type,
      @PathVariable String id,
      @RequestParam(defaultValue = "false") boolean purge) {
    SubjectId subject = access.manageable(caller, type, id);
    if (!purge) {
      throw new Invalid(
          "A purge cannot be undone, so it needs ?purge=true. To erase reversibly, POST to the subject's /erasures.");
    }
    String reception = receptions.issue(caller);
    purges.begin(reception, subject);
    return ResponseEntity.accepted()
        .location(URI.create("/v1/receptions/" + reception))
        .body(new Receipt(reception));
  }
}
