package dev.tendril.gateway.keys;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.chain.CachedFutures;
import dev.tendril.gateway.keys.ApiKeyCredential.Origin;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.platform.trust.CallerAuthentication;
import java.util.List;
import java.util.Optional;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Finds the holder of an API key. It knows nothing of HTTP, so any protocol can use it. */
@Component
final class ApiKeyAuthenticator implements ReactiveAuthenticationManager {
  private final ApiKeyService keyService;
  private final FailedAuthThrottle throttle;

  ApiKeyAuthenticator(ApiKeyService keyService, FailedAuthThrottle throttle) {
    this.keyService = keyService;
    this.throttle = throttle;
  }

  @Override
  public Mono<Authentication> authenticate(Authentication proof) {
    if (!(proof instanceof ApiKeyCredential key)) {
      return Mono.empty();
    }
    if (throttle.isThrottling() && !keyService.hasSeen(key.hash)) {
      return Mono.fromFuture(throttle.exists(key.hash))
          .flatMap(exists -> exists ? lookUp(key) : Mono.error(unknown(key)));
    }
    return lookUp(key);
  }

  private Mono<Authentication> lookUp(ApiKeyCredential key) {
    if (key.origin == Origin.SIGN_IN_LINK) {
      // Checking a sign-in code uses it up, so the controller checks it, after the call is audited.
      return Mono.just(new PreAuthenticatedAuthenticationToken(key.origin, key, List.of()));
    }
    return CachedFutures.toMono(
        keyService.holderOf(key.hash).thenApply(holder -> admit(holder, key)));
  }

  private Authentication admit(Optional<ApiCaller> holder, ApiKeyCredential key) {
    ApiCaller caller = holder.orElseThrow(() -> unknown(key));
    if (key.origin == Origin.URL && caller.role() != KeyRole.DEVICE) {
      throw ApiException.forbidden(
          "Only a device key may stand in a URL. Make one for this phone.");
    }
    return new CallerAuthentication(caller, key);
  }

  private RuntimeException unknown(ApiKeyCredential key) {
    throttle.recordFailure();
    return SignInLinkService.isCode(key.getCredentials())
        ? SignInLinkService.spent()
        : new BadCredentialsException("This key is unknown, or has been revoked or rotated.");
  }
}
