package dev.tendril.gateway.limits;

import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.gateway.keys.Keys;
import dev.tendril.model.Caller;
import dev.tendril.platform.Futures;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/keys/{id}/limits")
@Tag(name = "Keys")
final class LimitsController {
  private final Keys keys;
  private final KeyLimits limits;

  LimitsController(Keys keys, KeyLimits limits) {
    this.keys = keys;
    this.limits = limits;
  }

  @Operation(summary = "Get the limits that hold for a key; any key may ask for its own")
  @GetMapping
  Limits getLimits(@RequestAttribute(KeyCheck.CALLER) Caller caller, @PathVariable String id) {
    return Futures.await(limits.of(caller.id().equals(id) ? caller : holder(caller, id)));
  }

  @Operation(summary = "Set a key's limits; those that are left out have their defaults")
  @PutMapping
  Limits putLimits(
      @RequestAttribute(KeyCheck.CALLER) Caller caller,
      @PathVariable String id,
      @RequestBody Limits.Chosen chosen) {
    Caller holder = holder(caller, id);
    limits.choose(holder, chosen.checked());
    return Limits.of(holder, chosen);
  }

  @Operation(summary = "Give a key the default limits again")
  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void deleteLimits(@RequestAttribute(KeyCheck.CALLER) Caller caller, @PathVariable String id) {
    limits.choose(holder(caller, id), Limits.Chosen.NONE);
  }

  private Caller holder(Caller caller, String id) {
    KeyCheck.requireAdmin(caller);
    return keys.holder(id);
  }
}
