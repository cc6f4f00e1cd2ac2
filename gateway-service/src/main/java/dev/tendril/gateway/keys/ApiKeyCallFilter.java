package dev.tendril.gateway.keys;

import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.gateway.security.CallerResolver;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpMethod;
import org.springframework.security.core.Authentication;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Ends a running call when its key is revoked, and counts a failed sign-in as a wrong key. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 2)
final class ApiKeyCallFilter implements RequestFilter {
  private static final Pattern ROTATIONS = Pattern.compile("/v1/keys/[^/]+/rotations");

  private final RevokedCallCanceller canceller;
  private final FailedAuthThrottle throttle;

  ApiKeyCallFilter(RevokedCallCanceller canceller, FailedAuthThrottle throttle) {
    this.canceller = canceller;
    this.throttle = throttle;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    Mono<Void> call = chain.filter(exchange);
    Authentication caller = exchange.getAttribute(CallerResolver.AUTHENTICATION);
    if (caller == null || !(caller.getCredentials() instanceof ApiKeyCredential key)) {
      return call;
    }
    if (key.origin == ApiKeyCredential.Origin.SIGN_IN_LINK) {
      return call.doOnError(refusal -> throttle.recordFailure());
    }
    // A key that revokes or rotates itself must still get the response.
    boolean mayEndKey =
        HttpMethod.DELETE.equals(exchange.getRequest().getMethod())
            || ROTATIONS.matcher(exchange.getRequest().getPath().value()).matches();
    return mayEndKey ? call : canceller.guard(key.hash, call);
  }
}
