package dev.tendril.gateway.keys;

import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** An owner's keys, for the other services. */
@RestController
final class OwnersController {
  record Owner(List<String> keys) {}

  private final Keys keys;
  private final Keyring keyring;

  OwnersController(Keys keys, Keyring keyring) {
    this.keys = keys;
    this.keyring = keyring;
  }

  @GetMapping("/internal/owners")
  Owner get(@RequestParam String owner) {
    return new Owner(keys.ofOwner(owner).stream().map(key -> key.holder().id()).toList());
  }

  /** The gateway's part in a purge. */
  @DeleteMapping("/internal/owners")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void forget(@RequestParam String owner) {
    keyring.forget(owner);
  }
}
