package dev.tendril.lifelog.history;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.lifelog.history.Erasures.Erasure;
import dev.tendril.lifelog.subjects.Access;
import dev.tendril.model.Caller;
import dev.tendril.model.Role;
import dev.tendril.web.Allow;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/subjects/{type}/{id}/erasures")
@Allow({Role.DEVICE, Role.AGENT})
@Tag(name = "Erasures")
final class ErasuresController {
  private final Access access;
  private final Erasures erasures;

  ErasuresController(Access access, Erasures erasures) {
    this.access = access;
    this.erasures = erasures;
  }

  @Operation(summary = "Erase a subject's readings by time range and area")
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  Erasure erase(
      Caller caller,
      @PathVariable String type,
      @PathVariable String id,
      @RequestBody ErasureRequest request) {
    return erasures.erase(subject(caller, type, id), request);
  }

  @Operation(summary = "List a subject's erasures, oldest first")
  @GetMapping
  Page<Erasure> list(
      Caller caller, @PathVariable String type, @PathVariable String id, Paging paging) {
    return paging.page(
        erasures.list(subject(caller, type, id), paging), erasure -> erasure.created().toString());
  }

  @Operation(summary = "Get an erasure")
  @GetMapping("/{erasure}")
  Erasure get(
      Caller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable UUID erasure) {
    return erasures.get(subject(caller, type, id), erasure);
  }

  @Operation(summary = "Undo an erasure")
  @DeleteMapping("/{erasure}")
  Erasure undo(
      Caller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable UUID erasure) {
    return erasures.undo(subject(caller, type, id), erasure);
  }

  private Access.Found subject(Caller caller, String type, String id) {
    return access.find(access.manageable(caller, type, id));
  }
}
