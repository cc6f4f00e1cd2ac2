package dev.tendril.gateway.tls;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.stereotype.Component;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Where the other services call a gateway that speaks TLS, whose certificate names a host that they
 * do not know. Like their own ports, it takes tokens and no key.
 */
@Component
final class InnerPort implements SmartLifecycle {
  private final HttpHandler gateway;
  private final ConfigurableEnvironment environment;
  private @Nullable DisposableServer server;

  InnerPort(HttpHandler gateway, ConfigurableEnvironment environment) {
    this.gateway = gateway;
    this.environment = environment;
  }

  @Override
  public boolean isAutoStartup() {
    return environment.containsProperty("server.ssl.bundle");
  }

  @Override
  public void start() {
    HttpHandler internal =
        (request, response) -> {
          String path = request.getPath().value();
          if (path.startsWith("/internal/") || path.equals("/v3/api-docs/gateway")) {
            return gateway.handle(request, response);
          }
          response.setStatusCode(HttpStatus.NOT_FOUND);
          return response.setComplete();
        };
    server =
        HttpServer.create()
            .host(environment.getRequiredProperty("tendril.inner-address"))
            .port(0)
            .handle(new ReactorHttpHandlerAdapter(internal))
            .bindNow();
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("inner", Map.of("local.inner.port", server.port())));
  }

  @Override
  public void stop() {
    if (server != null) {
      server.disposeNow();
      server = null;
    }
  }

  @Override
  public boolean isRunning() {
    return server != null;
  }
}
