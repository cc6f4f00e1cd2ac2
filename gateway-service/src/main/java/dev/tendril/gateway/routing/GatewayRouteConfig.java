package dev.tendril.gateway.routing;

import dev.tendril.gateway.chain.RequestFilter;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetrics;
import java.time.Duration;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.cloud.gateway.config.HttpClientCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Timeouts and circuit breakers for forwarded calls. The routes are in {@code gateway.yaml}. */
@Configuration(proxyBeanMethods = false)
class GatewayRouteConfig {
  /** Serves the gateway's own Actuator under /actuator/gateway, like each service's. */
  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE + 2)
  RequestFilter ownActuator() {
    return (exchange, chain) -> {
      String path = exchange.getRequest().getPath().value();
      if (!path.startsWith("/actuator/gateway")) {
        return chain.filter(exchange);
      }
      String own = ServiceForwardingFilter.servicePath(path);
      return chain.filter(exchange.mutate().request(request -> request.path(own)).build());
    };
  }

  /** Only unanswered calls count as failures, so bad requests cannot open a circuit breaker. */
  @Bean
  CircuitBreakerRegistry breakers() {
    return CircuitBreakerRegistry.of(
        CircuitBreakerConfig.custom()
            // Opens only after ten failures in a row. With a lower rate, the first answers of a
            // restarted service could complete a window of old failures, and open it again.
            .failureRateThreshold(100)
            .slidingWindowSize(10)
            .minimumNumberOfCalls(10)
            .waitDurationInOpenState(Duration.ofSeconds(1))
            // Allow many trial calls while half-open, since some are streams that never complete.
            .permittedNumberOfCallsInHalfOpenState(100)
            .slowCallDurationThreshold(Duration.ofDays(365))
            .recordExceptions(ServiceLoadBalancer.NoAnswerException.class)
            .build());
  }

  @Bean
  TaggedCircuitBreakerMetrics breakerMetrics(CircuitBreakerRegistry breakers) {
    return TaggedCircuitBreakerMetrics.ofCircuitBreakerRegistry(breakers);
  }

  /** Closes a connection whose request body stalls, as when a phone loses its network. */
  @Bean
  NettyServerCustomizer bodySilenceLimit() {
    return server -> server.readTimeout(Duration.ofMinutes(2));
  }

  /** Limits the wait for a response. Spring's route timeout would cut off long uploads too. */
  @Bean
  HttpClientCustomizer silenceLimit() {
    return client -> client.responseTimeout(Duration.ofMinutes(5));
  }
}
