package dev.tendril.gateway.keys;

import dev.tendril.model.ApiCaller;
import dev.tendril.platform.clients.GatewayServiceClient.OwnerKeys;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Internal routes through which the other services look up valid API keys and their grants. */
@RestController
final class InternalKeysController {

  private final ApiKeyRepository keys;
  private final ApiKeyService keyService;
  private final SignInLinkService links;

  InternalKeysController(ApiKeyRepository keys, ApiKeyService keyService, SignInLinkService links) {
    this.keys = keys;
    this.keyService = keyService;
    this.links = links;
  }

  @GetMapping("/internal/owners")
  OwnerKeys get(@RequestParam String owner) {
    return new OwnerKeys(
        keys.findByOwnerAndRevokedFalse(owner).stream().map(StoredApiKey::holder).toList());
  }

  @GetMapping("/internal/services/{name}/keys")
  List<ApiCaller> subjectsUsing(@PathVariable String name) {
    return keys.findOfSubjectsUsing(name).stream()
        .map(StoredApiKey::holder)
        .filter(holder -> !holder.admin() && holder.mayUse(name))
        .toList();
  }

  /** Deletes a subject's keys when that subject is purged. */
  @DeleteMapping("/internal/owners")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void forget(@RequestParam String owner) {
    links.purgeOwner(owner);
    keyService.purgeOwner(owner);
  }
}
