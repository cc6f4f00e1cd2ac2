package dev.tendril.gateway.keys;

import dev.tendril.platform.requests.RequestPathNormalizer;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;

/**
 * Normalizes the path before any filter runs, so that access checks, limits, auditing, routing and
 * the target service all see the same path, however the client encoded it.
 */
@Component
final class PathNormalizingDecorator implements HttpHandlerDecoratorFactory {
  @Override
  public HttpHandler apply(HttpHandler next) {
    return (request, response) ->
        next.handle(UrlKeyExtractor.moveToHeader(withNormalPath(request)), response);
  }

  private static ServerHttpRequest withNormalPath(ServerHttpRequest request) {
    String given = request.getPath().value();
    String normal = RequestPathNormalizer.normalize(given);
    return normal.equals(given) ? request : request.mutate().path(normal).build();
  }
}
