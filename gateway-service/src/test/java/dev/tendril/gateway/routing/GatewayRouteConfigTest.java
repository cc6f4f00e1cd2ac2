package dev.tendril.gateway.routing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.junit.jupiter.api.Test;

class GatewayRouteConfigTest {
  private final CircuitBreaker breaker = new GatewayRouteConfig().breakers().circuitBreaker("view");

  @Test
  void tenUnansweredCallsInARowOpenTheBreaker() {
    fail(10);

    assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.OPEN);
  }

  @Test
  void theFirstAnswerOfARestartedServiceDoesNotOpenIt() {
    fail(9);
    breaker.onSuccess(1, MILLISECONDS);

    assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
  }

  @Test
  void norDoesItAfterFailedTrialCalls() {
    breaker.transitionToOpenState();
    breaker.transitionToHalfOpenState();
    fail(9);
    breaker.onSuccess(1, MILLISECONDS);

    assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
  }

  private void fail(int calls) {
    for (int call = 0; call < calls; call++) {
      breaker.onError(1, MILLISECONDS, new ServiceLoadBalancer.NoAnswerException());
    }
  }
}
