package dev.tendril.servicetest;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.testkit.TestServers;
import java.net.URI;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;

/** A service that runs in the test's JVM. Unless it is closed, it lasts as long as the JVM. */
public record ServiceUnderTest(HubComponent service, ConfigurableApplicationContext context)
    implements AutoCloseable {
  public static ServiceUnderTest start(
      HubComponent service, Class<?> application, TestServers servers) {
    return new ServiceUnderTest(
        service,
        ServiceLauncher.of(service, application)
            .with(servers.properties())
            // No shutdown hook: at exit it would wait for a database and broker that have stopped.
            .with(Map.of("spring.main.register-shutdown-hook", false))
            .run());
  }

  public TestServiceHttpClient admin() {
    return as(TestCallers.ADMIN);
  }

  /** Returns a client that calls the service as this caller, with a token like the gateway's. */
  public TestServiceHttpClient as(ApiCaller caller) {
    String port = context.getEnvironment().getRequiredProperty("local.server.port");
    String token = bean(JwtService.class).issue(caller, service);
    return new TestServiceHttpClient(URI.create("http://127.0.0.1:" + port), token);
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  @Override
  public void close() {
    context.close();
  }
}
