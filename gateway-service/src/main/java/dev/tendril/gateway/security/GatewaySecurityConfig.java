package dev.tendril.gateway.security;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.chain.RequestFilter;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.platform.requests.RequestPathNormalizer;
import dev.tendril.platform.trust.CallerAuthentication;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.platform.trust.PathAccessPolicy;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.DelegatingReactiveAuthenticationManager;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.server.resource.web.server.authentication.ServerBearerTokenAuthenticationConverter;
import org.springframework.security.web.server.authentication.DelegatingServerAuthenticationConverter;
import org.springframework.security.web.server.authentication.ServerAuthenticationConverter;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Authenticates each request, and checks that the caller's role may use the path.
 *
 * <p>To add a way to authenticate, add two beans: a {@link ServerAuthenticationConverter} that
 * reads the credential, and a {@link ReactiveAuthenticationManager} that turns it into a {@link
 * CallerAuthentication}. Each returns empty for other kinds of credential. The API key converter
 * takes any Bearer token, so give another Bearer converter an {@code @Order} to run it first.
 *
 * <p>One filter does it all, because Spring Security's filter chain costs more than an upload.
 */
@Configuration(proxyBeanMethods = false)
public class GatewaySecurityConfig implements WebFluxConfigurer {
  /** The only path that accepts a credential with no caller yet, such as a sign-in link's code. */
  public static final String SIGN_IN = "/v1/sign-ins";

  /** Paths that need no key. They expose no user data, and Swagger UI needs the API docs. */
  private static final Set<String> OPEN =
      Set.of(
          "/actuator/health/readiness",
          "/actuator/health/liveness",
          "/v3/api-docs",
          "/v3/api-docs/gateway",
          "/v3/api-docs/gateway/swagger-config",
          "/swagger-ui.html");

  private static final String NO_KEY =
      "This call needs a key: send 'Authorization: Bearer <key>'. Only the routes of tracking apps"
          + " take one in the URL.";

  static {
    SpringDocUtils.getConfig().addRequestWrapperToIgnore(ApiCaller.class);
  }

  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE + 1)
  RequestFilter accessFilter(
      List<ServerAuthenticationConverter> converters,
      List<ReactiveAuthenticationManager> managers,
      JwtService tokens) {
    RequestFilter internalPort =
        authenticating(
            new ServerBearerTokenAuthenticationConverter(),
            bearer -> Mono.fromSupplier(() -> requireService(tokens.authenticate(bearer))),
            failure -> "This port is internal. Call the public one.");
    RequestFilter publicPort =
        authenticating(
            converters.size() == 1
                ? converters.get(0)
                : new DelegatingServerAuthenticationConverter(converters),
            managers.size() == 1
                ? managers.get(0)
                : new DelegatingReactiveAuthenticationManager(managers),
            failure -> String.valueOf(failure.getMessage()));
    return (exchange, chain) ->
        Mono.deferContextual(
            call -> {
              // Spring's firewall would reject the encoded slashes and dots that an id may have.
              String path = pathOf(exchange);
              RequestPathNormalizer.requireUnambiguous(path);
              if (InternalHttpServer.isInternalCall(call)) {
                return internalPort.filter(exchange, chain);
              }
              if (PathAccessPolicy.isInternal(path)) {
                throw new ApiException(404, "There is no such call. /v3/api-docs lists them.");
              }
              return isOpen(path) ? chain.filter(exchange) : publicPort.filter(exchange, chain);
            });
  }

  @Override
  public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
    resolvers.addCustomResolver(new CallerResolver());
  }

  private static RequestFilter authenticating(
      ServerAuthenticationConverter converter,
      ReactiveAuthenticationManager manager,
      Function<AuthenticationException, String> problemDetail) {
    Mono<Authentication> noKey =
        Mono.error(() -> new AuthenticationCredentialsNotFoundException(NO_KEY));
    return (exchange, chain) ->
        converter
            .convert(exchange)
            .flatMap(manager::authenticate)
            .switchIfEmpty(noKey)
            .flatMap(
                caller -> {
                  authorize(caller, pathOf(exchange));
                  exchange.getAttributes().put(CallerResolver.AUTHENTICATION, caller);
                  return chain.filter(exchange);
                })
            .onErrorMap(
                AuthenticationException.class,
                failure -> new ApiException(401, problemDetail.apply(failure)));
  }

  private static Authentication requireService(CallerAuthentication caller) {
    if (caller.getPrincipal().role() != KeyRole.SERVICE) {
      throw new BadCredentialsException("The token is not a service's.");
    }
    return caller;
  }

  private static void authorize(Authentication authentication, String path) {
    if (authentication instanceof CallerAuthentication caller) {
      if (!PathAccessPolicy.authorize(caller, path).isGranted()) {
        throw PathAccessPolicy.refusal(caller);
      }
    } else if (!path.equals(SIGN_IN)) {
      throw new AccessDeniedException("Access Denied");
    }
  }

  private static boolean isOpen(String path) {
    return OPEN.contains(path) || path.startsWith("/swagger-ui/");
  }

  private static String pathOf(ServerWebExchange exchange) {
    return exchange.getRequest().getPath().value();
  }
}
