package dev.tendril.gateway.security;

import static dev.tendril.model.HubComponent.GATEWAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.gateway.GatewayApplication;
import dev.tendril.model.ApiCaller;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.trust.CallerAuthentication;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.servicetest.TestCallers;
import dev.tendril.servicetest.TestServiceHttpClient;
import dev.tendril.testkit.TestServers;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.server.authentication.ServerAuthenticationConverter;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

class GatewaySecurityTest {
  private static final String ADMIN_KEY = "an admin key for this test only";
  private static final ConfigurableApplicationContext gateway =
      ServiceLauncher.of(GATEWAY, GatewayApplication.class)
          .with(TestServers.fresh().properties())
          .with(Map.of("tendril.admin-key", ADMIN_KEY, "server.port", 0))
          .run();

  /** A second way to authenticate, which the gateway finds by its component scan. */
  @Component
  @Order(0)
  static class BadgeAuthentication
      implements ServerAuthenticationConverter, ReactiveAuthenticationManager {
    @Override
    public Mono<Authentication> convert(ServerWebExchange exchange) {
      String header = exchange.getRequest().getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
      return "Bearer badge".equals(header)
          ? Mono.just(new TestingAuthenticationToken("badge", ""))
          : Mono.empty();
    }

    @Override
    public Mono<Authentication> authenticate(Authentication proof) {
      return proof instanceof TestingAuthenticationToken
          ? Mono.just(new CallerAuthentication(TestCallers.partner("Worker"), proof))
          : Mono.empty();
    }
  }

  @RestController
  static class UnannotatedController {
    @GetMapping("/v1/unannotated")
    String get() {
      return "for admins";
    }
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void aRouteThatNamesNoRoleIsForAdminsAlone() {
    publicPort(ADMIN_KEY).get("/v1/unannotated").ok();

    assertThat(publicPort(newKey("issuer")).get("/v1/unannotated").problem(403))
        .isEqualTo("This call needs an admin key.");
    publicPort("tdl_unknown").get("/v1/unannotated").problem(401);
  }

  @Test
  void aRefusalNamesTheRolesThatMayCall() {
    assertThat(publicPort(newKey("device")).get("/v1/keys").problem(403))
        .isEqualTo("This call needs an admin or issuer key.");
    assertThat(publicPort(ADMIN_KEY).get("/v1/charter").problem(403))
        .isEqualTo("This call needs an agent key.");
    assertThat(publicPort(newKey("monitor")).get("/v1/keys").problem(403))
        .isEqualTo("A key of role monitor may not make this call.");
  }

  @Test
  void anUnknownParameterIsReportedBeforeTheRole() {
    assertThat(publicPort(ADMIN_KEY).get("/v1/charter?odd=1").problem(400)).contains("'odd'");
  }

  @Test
  void anotherWayToAuthenticateGetsTheSameRoleChecks() {
    TestServiceHttpClient badge = publicPort("badge");

    assertThat(badge.get("/v1/me").ok().field("role")).isEqualTo("partner");
    badge.get("/v1/map").ok();
    badge.get("/v1/keys").problem(403);
  }

  @Test
  void aSignInCodeOpensOneRouteOnce() {
    Map<String, String> grants = Map.of("name", "browser", "role", "admin");
    String link = publicPort(ADMIN_KEY).post("/v1/sign-in-links", grants).field("path");
    TestServiceHttpClient browser = publicPort(link.replaceFirst(".*=", ""));

    browser.get("/v1/unannotated").problem(401);
    browser.post("/v1/sign-ins", null).expect(201);
    assertThat(browser.post("/v1/sign-ins", null).problem(401)).contains("has been used");
    assertThat(publicPort(ADMIN_KEY).post("/v1/sign-ins", null).problem(400))
        .contains("a key already");
  }

  @Test
  void onlyAServiceOnTheInternalPortReachesAnInternalRoute() {
    String route = "/internal/owners?owner=nobody";
    String service = tokenOf(ApiCaller.service("query"));

    internalPort(service).get(route).ok();
    internalPort(service).get("/v1/keys").problem(403);
    publicPort(service).get(route).problem(404);
    publicPort(service).get("/v1/keys").problem(401);
    for (String other : new String[] {ADMIN_KEY, "wrong", tokenOf(TestCallers.ADMIN)}) {
      assertThat(internalPort(other).get("/v1/keys").problem(401)).contains("port is internal");
    }
  }

  private static String newKey(String role) {
    return publicPort(ADMIN_KEY).post("/v1/keys", Map.of("name", role, "role", role)).field("key");
  }

  private static String tokenOf(ApiCaller caller) {
    return gateway.getBean(JwtService.class).issue(caller, GATEWAY);
  }

  private static TestServiceHttpClient publicPort(String secret) {
    return client("local.server.port", secret);
  }

  private static TestServiceHttpClient internalPort(String secret) {
    return client("local.inner.port", secret);
  }

  private static TestServiceHttpClient client(String portProperty, String secret) {
    String port = gateway.getEnvironment().getRequiredProperty(portProperty);
    return new TestServiceHttpClient(URI.create("http://127.0.0.1:" + port), secret);
  }
}
