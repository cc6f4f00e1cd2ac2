package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.lifelog.journal.CachedSubject;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.LifelogChange;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Marks subjects as meant to be silent. Admins only, because their silence raises no warning. */
@RestController
@RequestMapping("/v1/subjects/{type}/{id}/out-of-service")
@Tag(name = "Subjects")
final class OutOfServiceController {
  private final SubjectAccessChecker access;
  private final LifelogWriter lifelog;

  OutOfServiceController(SubjectAccessChecker access, LifelogWriter lifelog) {
    this.access = access;
    this.lifelog = lifelog;
  }

  @Operation(summary = "Say that a subject is meant to be silent, until it reports again")
  @PutMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void takeOutOfService(ApiCaller caller, @PathVariable String type, @PathVariable String id) {
    set(access.manageable(caller, type, id), true);
  }

  @Operation(summary = "Put a subject back in service")
  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void returnToService(ApiCaller caller, @PathVariable String type, @PathVariable String id) {
    set(access.manageable(caller, type, id), false);
  }

  private void set(SubjectId id, boolean outOfService) {
    lifelog.write(
        tx -> {
          CachedSubject subject = tx.subjects().find(id).orElse(null);
          SubjectState state = subject == null ? null : subject.state();
          if (subject == null || state == null) {
            throw ApiException.missing("subject", id);
          }
          SubjectState next = state.withOutOfServiceSince(outOfService ? tx.now() : null);
          if (!next.equals(state)) {
            tx.subjects().setState(subject, next);
            tx.log(new LifelogChange.StateReplaced(id, next));
          }
          return next;
        });
  }
}
