package dev.tendril.gateway.security;

import dev.tendril.api.ApiException;
import dev.tendril.model.KeyRole;
import dev.tendril.platform.requests.QueryParameterValidator;
import dev.tendril.platform.trust.CallerAuthentication;
import dev.tendril.platform.trust.HandlerRolePolicy;
import java.util.List;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;

/** Rejects an unknown query parameter or a wrong role on the routes that the gateway serves. */
@ControllerAdvice("dev.tendril.gateway")
final class RoleAndParameterChecker {
  /** WebFlux has no interceptors, but runs a model-attribute method before each handler. */
  @ModelAttribute
  void check(ServerWebExchange exchange) {
    HandlerMethod handler =
        exchange.getRequiredAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE);
    QueryParameterValidator.requireKnown(handler, exchange.getRequest().getURI().getRawQuery());
    // The filter chain lets a request without a caller reach only the routes that need none.
    if (exchange.getAttribute(CallerResolver.AUTHENTICATION) instanceof CallerAuthentication caller
        && !HandlerRolePolicy.allows(caller, handler)) {
      List<String> roles = HandlerRolePolicy.rolesOf(handler).map(KeyRole::toString).toList();
      throw ApiException.forbidden("This call needs an " + String.join(" or ", roles) + " key.");
    }
  }
}
